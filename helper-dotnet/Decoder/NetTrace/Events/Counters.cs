namespace Dotflame.Decoder.NetTrace.Events;

/// <summary>Gathers EventCounters into one series for each provider and name.</summary>
internal sealed class Counters(TraceHeader header)
{
    private readonly Dictionary<(string Provider, string Name), CounterSeries> series = [];

    public long UnreadableCount { get; private set; }

    public void Add(in TraceEvent report)
    {
        Dictionary<string, object> fields = report.Type.Layout?.Read(report.Payload) ?? [];
        if (fields.GetValueOrDefault("Name") is not string name || (fields.GetValueOrDefault("Increment") ?? fields.GetValueOrDefault("Mean")) is not double value)
        {
            UnreadableCount++;
            return;
        }
        if (!double.IsFinite(value))
        {
            return;
        }
        if (!series.TryGetValue((report.Type.Provider, name), out CounterSeries? counter))
        {
            string displayName = fields.GetValueOrDefault("DisplayName") is string { Length: > 0 } given ? given : name;
            series[(report.Type.Provider, name)] = counter = new CounterSeries(name, displayName, fields.GetValueOrDefault("DisplayUnits") as string ?? "", []);
        }
        counter.Points.Add(new CounterPoint(header.MsSinceStart(report.Ticks), value));
    }

    public List<CounterSeries> Finish() => [.. series.Values
        .Select(counter => counter with { Points = [.. counter.Points.OrderBy(point => point.TimeMs)] })
        .OrderBy(counter => counter.Points[0].TimeMs)];
}
