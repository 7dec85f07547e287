namespace Dotflame.Decoder.Model;

/// <summary>A process's resident bytes, each booked once. The first three are the managed heap's. Alive is what the last collection left, and Garbage all allocated since.</summary>
internal sealed record MemoryLedger(long Alive, long Garbage, long Free, long Code, long Stacks, long Files, long Native)
{
    /// <summary>The system did not say which pages were resident.</summary>
    public bool IsEstimate { get; init; }

    /// <summary>Of the objects that were all booked as alive, calls those beyond so many bytes garbage.</summary>
    public MemoryLedger WithGarbage(long aliveBytes) => this with { Alive = Math.Min(Alive, aliveBytes), Garbage = Math.Max(0, Alive - aliveBytes) };
}
