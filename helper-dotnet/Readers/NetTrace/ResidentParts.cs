namespace Dotflame.Decoder.NetTrace;

/// <summary>
/// A process's resident bytes, by where they lie. Only the runtime's counters can divide the managed heap's further.
/// <paramref name="HeapCommitted"/> is no part: it is the size of what was taken for the heap, so that those can check it.
/// </summary>
internal sealed record ResidentParts(long Heap, long Code, long Stacks, long Files, long Native, long HeapCommitted)
{
    /// <summary>They reach the server as counters, from a recording and from a watch alike.</summary>
    public IEnumerable<(Counter Counter, double Value)> Readings =>
        new[] { ("heap", Heap), ("code", Code), ("stacks", Stacks), ("files", Files), ("native", Native), ("heap-committed", HeapCommitted) }
            .Select(part => (new Counter(EventTypes.Recorder, $"resident-{part.Item1}", "", "B", "", IntervalMs: null), (double)part.Item2));

    public static ResidentParts Read(ReadOnlySpan<byte> payload)
    {
        var reader = new ByteReader(payload);
        return new(Next(ref reader), Next(ref reader), Next(ref reader), Next(ref reader), Next(ref reader), Next(ref reader));
    }

    /// <summary>The pages of a large array are not resident until they are used.</summary>
    public MemoryLedger ToLedger(long objectBytes) => new(Math.Min(objectBytes, Heap), 0, Math.Max(0, Heap - objectBytes), Code, Stacks, Files, Native);

    private static long Next(ref ByteReader reader) => Math.Max(0, (long)reader.U64());
}
