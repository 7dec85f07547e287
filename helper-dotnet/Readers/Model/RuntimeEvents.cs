namespace Dotflame.Decoder.Model;

/// <summary>What the runtime reported about itself. Each list is in time order.</summary>
internal sealed record RuntimeEvents(
    List<GarbageCollection> Gcs, List<Interval> Pauses, List<Compilation> Jit, List<PoolAdjustment> ThreadPool, List<CounterSeries> Counters, List<HeapSize> Heap)
{
    /// <summary>Commonest first.</summary>
    public List<ExceptionMessage> ExceptionMessages { get; init; } = [];
}

internal sealed record HeapSize(double StartMs, double Bytes, uint Generation);

internal sealed record ExceptionMessage(string Type, string Message, long Count);

internal sealed record Interval(double StartMs, double EndMs);

/// <summary>Of BenchmarkDotNet, which called the benchmark so many times in it.</summary>
internal sealed record Iteration(double StartMs, double EndMs, double Operations);

internal sealed record GarbageCollection(double StartMs, uint Generation, string Reason);

internal sealed record Compilation(double StartMs, double DurationMs, Function Method, bool IsBackground);

internal sealed record PoolAdjustment(double StartMs, uint Threads, string Reason);

internal sealed record CounterPoint(double TimeMs, double Value);

/// <summary>A counter with an interval is a rate: each of its values is what was added in one such interval.</summary>
internal sealed record Counter(string Provider, string Name, string DisplayName, string Unit, string Tags, double? IntervalMs);

internal sealed record CounterSeries(Counter Counter, List<CounterPoint> Points);
