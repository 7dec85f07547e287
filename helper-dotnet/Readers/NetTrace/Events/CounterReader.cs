using System.Globalization;
using Fields = System.Collections.Generic.Dictionary<string, object>;

namespace Dotflame.Decoder.NetTrace.Events;

/// <summary>Reads the events of EventCounters and of System.Diagnostics.Metrics, with the values and tags that dotnet-counters gives them.</summary>
internal sealed class CounterReader
{
    private const double FileTimeTicksPerMs = 10_000;

    /// <summary>The tags of a meter and of its instrument come once, and hold for all of the instrument's values.</summary>
    private readonly Dictionary<double, string> instrumentTags = [];
    private double meterIntervalMs = 1000;

    public long UnreadableCount { get; private set; }

    /// <summary>Leaves out values that are NaN or infinite, which nothing can be computed from.</summary>
    public IEnumerable<(Counter Counter, double Value)> ReadFinite(EventType type, ReadOnlySpan<byte> payload) => Read(type, payload).Where(reading => double.IsFinite(reading.Value));

    /// <summary>Leaves out what has no value, as an observed counter in its first interval.</summary>
    public IEnumerable<(Counter Counter, double Value)> Read(EventType type, ReadOnlySpan<byte> payload)
    {
        if (type.Name == "CollectionStart")
        {
            var reader = new ByteReader(payload);
            reader.TerminatedUtf16(); // session
            (double start, double end) = (reader.U64(), reader.U64());
            meterIntervalMs = end > start ? Math.Round((end - start) / FileTimeTicksPerMs) : meterIntervalMs;
            return [];
        }
        Fields fields = type.Layout?.Read(payload) ?? [];
        if (type.Name == "BeginInstrumentReporting" && fields.GetValueOrDefault("instrumentId") is double id and not 0)
        {
            // A program may create instruments for as long as it runs.
            if (instrumentTags.Count == Limits.Counters)
            {
                instrumentTags.Clear();
            }
            instrumentTags[id] = JoinTags(Text(fields, "meterTags"), Text(fields, "instrumentTags"));
        }
        (Counter Counter, double? Value)[]? readings = type.Kind == EventKind.Counter ? ReadEventCounter(type.Provider, fields)
            : type.Name.EndsWith("ValuePublished", StringComparison.Ordinal) ? ReadInstrument(type.Name, fields)
            : [];
        UnreadableCount += readings is null ? 1 : 0;
        return (readings ?? []).Where(reading => reading.Value is not null).Select(reading => (reading.Counter, reading.Value.GetValueOrDefault()));
    }

    private static (Counter, double?)[]? ReadEventCounter(string provider, Fields fields)
    {
        object? increment = fields.GetValueOrDefault("Increment");
        if (fields.GetValueOrDefault("Name") is not string name || (increment ?? fields.GetValueOrDefault("Mean")) is not double value)
        {
            return null;
        }
        string displayName = Text(fields, "DisplayName") is { Length: > 0 } given ? given : name;
        double? intervalMs = increment is null ? null : Number(Text(fields, "Series").Replace("Interval=", "")) is > 0 and < 1e10 and double ms ? ms : 1000;
        return [(new Counter(provider, name, displayName, Text(fields, "DisplayUnits"), Text(fields, "Metadata").Replace(':', '='), intervalMs), value)];
    }

    private (Counter, double?)[]? ReadInstrument(string eventName, Fields fields)
    {
        if (fields.GetValueOrDefault("instrumentName") is not string name)
        {
            return null;
        }
        string tags = JoinTags(fields.GetValueOrDefault("instrumentId") is double id ? instrumentTags.GetValueOrDefault(id, "") : "", Text(fields, "tags"));
        var counter = new Counter(Text(fields, "meterName"), name, name, Text(fields, "unit"), tags, IntervalMs: null);
        return eventName switch
        {
            "GaugeValuePublished" => [(counter, Number(Text(fields, "lastValue")))],
            "CounterRateValuePublished" => [(counter with { IntervalMs = meterIntervalMs }, Number(Text(fields, "rate")))],
            "UpDownCounterRateValuePublished" => [(counter, Number(Text(fields, "value")))],
            "HistogramValuePublished" => [.. ReadHistogram(counter, fields)],
            _ => null,
        };
    }

    /// <summary>Quantiles come as `0.5=12;0.95=40`. The count is there since .NET 8.</summary>
    private IEnumerable<(Counter, double?)> ReadHistogram(Counter counter, Fields fields)
    {
        foreach (string quantile in Text(fields, "quantiles").Split(';'))
        {
            if (quantile.Split('=') is [string share, string value])
            {
                yield return (counter with { Tags = JoinTags(counter.Tags, $"Percentile={Math.Round((Number(share) ?? double.NaN) * 100, 3)}") }, Number(value));
            }
        }
        if (fields.GetValueOrDefault("count") is double count)
        {
            yield return (counter with { Unit = "", Tags = JoinTags(counter.Tags, "Statistic=count"), IntervalMs = meterIntervalMs }, count);
        }
    }

    private static string JoinTags(string first, string second) => first.Length > 0 && second.Length > 0 ? $"{first},{second}" : first + second;

    private static string Text(Fields fields, string name) => fields.GetValueOrDefault(name) as string ?? "";

    private static double? Number(string text) => double.TryParse(text, NumberStyles.Float, CultureInfo.InvariantCulture, out double value) ? value : null;
}
