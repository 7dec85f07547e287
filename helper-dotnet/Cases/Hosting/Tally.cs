using System.Diagnostics;

namespace Cases.Hosting;

/// <summary>Counts operations and sums their elapsed time, on any number of threads.</summary>
internal sealed class Tally
{
    private long count;
    private long ticks;

    public long Count => Interlocked.Read(ref count);

    public double Ms => TimeSpan.FromTicks(Interlocked.Read(ref ticks)).TotalMilliseconds;

    public Timing Time() => new(this, Stopwatch.GetTimestamp());

    public void Add(TimeSpan elapsed)
    {
        Interlocked.Increment(ref count);
        Interlocked.Add(ref ticks, elapsed.Ticks);
    }

    public void Reset()
    {
        Interlocked.Exchange(ref count, 0);
        Interlocked.Exchange(ref ticks, 0);
    }

    public readonly struct Timing(Tally tally, long start) : IDisposable
    {
        public void Dispose() => tally.Add(Stopwatch.GetElapsedTime(start));
    }
}
