namespace Dotflame.Decoder.NetTrace.Events;

/// <summary>When BenchmarkDotNet ran the iterations that it reports, as opposed to warm-up and overhead.</summary>
internal sealed class MeasuredIterations(TraceHeader header)
{
    private readonly Dictionary<TraceThread, double> openSinceMs = [];
    private readonly List<Interval> iterations = [];

    public void Start(in TraceEvent start) => openSinceMs[start.Thread] = header.MsSinceStart(start.Ticks);

    public void Stop(in TraceEvent stop)
    {
        double endMs = header.MsSinceStart(stop.Ticks);
        if (openSinceMs.Remove(stop.Thread, out double startMs) && endMs > startMs)
        {
            iterations.Add(new Interval(startMs, endMs));
        }
    }

    public List<Interval> Finish()
    {
        iterations.Sort((left, right) => left.StartMs.CompareTo(right.StartMs));
        var joined = new List<Interval>();
        foreach (Interval next in iterations)
        {
            if (joined is [.., Interval last] && next.StartMs <= last.EndMs)
            {
                joined[^1] = last with { EndMs = Math.Max(last.EndMs, next.EndMs) };
            }
            else
            {
                joined.Add(next);
            }
        }
        return joined;
    }
}
