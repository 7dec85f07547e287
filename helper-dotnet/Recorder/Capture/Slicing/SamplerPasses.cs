namespace Dotflame.Decoder.Capture.Slicing;

/// <summary>
/// Works out from one slice's samples how long the runtime's sampler stopped the program. A busy machine draws out its passes and its
/// sleeps alike, so each turn is divided as it would be on a quiet one: into walking stacks, and a millisecond of sleep.
/// </summary>
internal sealed class SamplerPasses(long ticksPerSecond, long firstTicks)
{
    /// <summary>A longer turn is a stall of the machine.</summary>
    private const double LongestTurnSeconds = 0.1;
    private readonly long sleepTicks = Math.Max(1, ticksPerSecond / 1000), startTicks = firstTicks;
    private readonly HashSet<ulong> threadsInTurn = [];
    private long turnTicks = firstTicks, lastTicks = firstTicks, walkedTicks;
    private double stoppedSeconds;

    public double StoppedSeconds => Volatile.Read(ref stoppedSeconds);
    public long EndTicks => lastTicks + sleepTicks;
    public double Seconds => (double)(EndTicks - startTicks) / ticksPerSecond;

    public void Add(long ticks, ulong thread)
    {
        if (threadsInTurn.Contains(thread))
        {
            EndTurn(ticks);
        }
        threadsInTurn.Add(thread);
        // The time since the sample before is that of walking a stack, unless it is long enough for the sleep.
        walkedTicks += ticks - lastTicks < sleepTicks / 2 ? Math.Max(0, ticks - lastTicks) : 0;
        lastTicks = Math.Max(lastTicks, ticks);
    }

    public void Finish() => EndTurn(EndTicks);

    private void EndTurn(long ticks)
    {
        double seconds = Math.Clamp((double)(ticks - turnTicks) / ticksPerSecond, 0, LongestTurnSeconds);
        Volatile.Write(ref stoppedSeconds, stoppedSeconds + seconds * walkedTicks / (walkedTicks + sleepTicks));
        (turnTicks, walkedTicks) = (ticks, 0);
        threadsInTurn.Clear();
    }
}
