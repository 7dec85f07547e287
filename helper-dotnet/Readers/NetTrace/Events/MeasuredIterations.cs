namespace Dotflame.Decoder.NetTrace.Events;

/// <summary>When BenchmarkDotNet ran the iterations that it reports, as opposed to warm-up and overhead.</summary>
internal sealed class MeasuredIterations(TraceHeader header)
{
    private readonly Dictionary<TraceThread, double> openSinceMs = [];
    private readonly List<Iteration> iterations = [];

    public void Start(in TraceEvent start) => openSinceMs[start.Thread] = header.MsSinceStart(start.Ticks);

    public void Stop(in TraceEvent stop)
    {
        double endMs = header.MsSinceStart(stop.Ticks);
        if (openSinceMs.Remove(stop.Thread, out double startMs) && endMs > startMs)
        {
            iterations.Add(new Iteration(startMs, endMs, stop.Payload.Length >= sizeof(long) ? new ByteReader(stop.Payload).U64() : 0));
        }
    }

    public List<Iteration> Finish()
    {
        iterations.Sort((left, right) => left.StartMs.CompareTo(right.StartMs));
        var joined = new List<Iteration>();
        foreach (Iteration next in iterations)
        {
            if (joined is [.., Iteration last] && next.StartMs <= last.EndMs)
            {
                joined[^1] = last with { EndMs = Math.Max(last.EndMs, next.EndMs), Operations = last.Operations + next.Operations };
            }
            else
            {
                joined.Add(next);
            }
        }
        return joined;
    }
}
