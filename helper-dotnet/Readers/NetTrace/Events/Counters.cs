namespace Dotflame.Decoder.NetTrace.Events;

/// <summary>Gathers the readings of EventCounters and meters into one series for each counter.</summary>
internal sealed class Counters(TraceHeader header)
{
    private readonly CounterReader reader = new();
    private readonly Dictionary<Counter, List<CounterPoint>> series = [];

    public long UnreadableCount => reader.UnreadableCount;
    public bool ReachedLimit { get; private set; }
    public bool WereRefused { get; private set; }

    public void Add(in TraceEvent report)
    {
        ReachedLimit |= report.Type.Name is "HistogramLimitReached" or "TimeSeriesLimitReached";
        WereRefused |= report.Type.Name.StartsWith("MultipleSessions", StringComparison.Ordinal);
        Add(reader.ReadFinite(report.Type, report.Payload), report.Ticks);
    }

    public void Add(IEnumerable<(Counter Counter, double Value)> readings, long ticks)
    {
        foreach ((Counter counter, double value) in readings)
        {
            if (!series.TryGetValue(counter, out List<CounterPoint>? points))
            {
                Limits.Check(series.Count + 1L, Limits.Counters, "counters");
                series[counter] = points = [];
            }
            points.Add(new CounterPoint(header.MsSinceStart(ticks), value));
        }
    }

    /// <summary>The readings of an EventCounter, in time order.</summary>
    public List<CounterPoint>? Of(string provider, string name) => series.FirstOrDefault(pair => pair.Key.Provider == provider && pair.Key.Name == name).Value;

    public List<CounterSeries> Finish() => [.. series
        .Select(pair => new CounterSeries(pair.Key, [.. pair.Value.OrderBy(point => point.TimeMs)]))
        .OrderBy(each => each.Points[0].TimeMs)];
}
