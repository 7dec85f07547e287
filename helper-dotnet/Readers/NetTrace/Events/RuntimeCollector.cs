namespace Dotflame.Decoder.NetTrace.Events;

/// <summary>Gathers what one process's runtime reports about itself.</summary>
internal sealed class RuntimeCollector(TraceHeader header)
{
    private static readonly string[] GcReasons =
    [
        "AllocSmall", "Induced", "LowMemory", "Empty", "AllocLarge", "OutOfSpaceSOH", "OutOfSpaceLOH", "InducedNotForced",
        "Internal", "InducedLowMemory", "InducedCompacting", "LowMemoryHost", "PMFullGC", "LowMemoryHostBlocking",
        "BgcTuningSOH", "BgcTuningLOH", "BgcStepping", "InducedAggressive",
    ];

    private static readonly string[] PoolReasons =
        ["Warmup", "Initializing", "RandomMove", "ClimbingMove", "ChangePoint", "Stabilizing", "Starvation", "ThreadTimedOut", "CooperativeBlocking"];

    private readonly List<GarbageCollection> gcs = [];
    private readonly List<PoolAdjustment> adjustments = [];
    private uint latestGc;

    public GcPauses Pauses { get; } = new(header);
    public JitTimes Jit { get; } = new(header);
    public HeapSizes Heap { get; } = new(header);
    public MeasuredIterations Measured { get; } = new(header);
    public Counters Counters { get; } = new(header);

    public void AddGc(in TraceEvent start)
    {
        var reader = new ByteReader(start.Payload);
        uint number = reader.U32();
        // .NET Framework 4.5 writes each start in two versions.
        if (header.Format == Etw.EtwReader.Format && gcs.Count > 0 && number == latestGc)
        {
            return;
        }
        latestGc = number;
        gcs.Add(new GarbageCollection(header.MsSinceStart(start.Ticks), reader.U32(), NameOf(reader.U32(), GcReasons)));
    }

    public void AddPoolAdjustment(in TraceEvent adjustment)
    {
        var reader = new ByteReader(adjustment.Payload);
        reader.Skip(8); // throughput
        adjustments.Add(new PoolAdjustment(header.MsSinceStart(adjustment.Ticks), reader.U32(), NameOf(reader.U32(), PoolReasons)));
    }

    /// <summary>A file is in time order only within each thread.</summary>
    public RuntimeEvents Finish() => new(
        [.. gcs.OrderBy(gc => gc.StartMs)], Pauses.Finish(), Jit.Finish(), [.. adjustments.OrderBy(adjustment => adjustment.StartMs)], Counters.Finish(), Heap.Finish());

    private static string NameOf(uint reason, string[] names) => reason < names.Length ? names[reason] : reason.ToString();
}
