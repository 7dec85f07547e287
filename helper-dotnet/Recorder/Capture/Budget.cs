namespace Dotflame.Decoder.Capture;

/// <summary>
/// Spaces out work that recurs, so that it takes one part in <paramref name="parts"/> of a core. It goes by the usual
/// cost, and not by the latest, so that when the program is looked at does not depend on what it has just done.
/// </summary>
internal sealed class Budget(int parts)
{
    private const long FirstStepNs = 50_000;

    /// <summary>The usual cost spans about this many times, which outlasts a program's bursts of work.</summary>
    private const int Memory = 64;
    private long usualNs;
    private long startNs;

    /// <summary>How long to leave between one time and the next.</summary>
    public long RestNs => parts * usualNs;

    public void Begin() => startNs = Libc.ReadClock(Libc.OwnThreadClock) ?? 0;

    /// <summary>Meeting new code or threads is slow, but passes, so one long time counts only in part.</summary>
    public void End()
    {
        long before = startNs;
        Begin();
        usualNs += (Math.Min(startNs - before, 3 * usualNs + FirstStepNs) - usualNs) / Memory;
    }
}
