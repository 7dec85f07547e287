using System.Runtime.CompilerServices;
using Dotflame.Decoder.NetTrace.Events;

namespace Dotflame.Decoder.NetTrace;

internal enum EventKind
{
    Other,
    Sample,
    MethodLoad,
    MethodUnload,
    MethodRundown,
    EntryPoint,
    ILMap,
    InlineTree,
    Module,
    ProcessInfo,
    RuntimeInfo,
    RundownComplete,
    BrokeOff,
    ProcessClock,
    ThreadClock,
    SystemThreadName,
    CpuLimit,
    Sampler,
    Woke,
    Slice,
    Resident,
    NativeHeld,
    Mark,
    Run,
    SourceFile,
    MethodLines,
    CpuSample,
    ContextSwitch,
    ProcessStart,
    ProcessExit,
    Mapping,
    Symbol,
    SuspendStart,
    SuspendStop,
    RestartStart,
    RestartStop,
    GcTriggered,
    GcStart,
    GcEnd,
    HeapStats,
    AllocationTick,
    AllocationSample,
    ContentionStart,
    ContentionStop,
    WaitStart,
    WaitStop,
    Exception,
    JitStart,
    PoolAdjustment,
    Counter,
    Meter,
    MeasuredStart,
    MeasuredStop,
    TaskWaitBegin,
    TaskWaitEnd,
    TaskScheduled,
    TaskStarted,
    TaskYielded,
    TaskYieldEnded,
    TaskWork,
    ActivitySet,
    RequestStart,
    RequestStop,
    RequestFailed,
    GrpcFailed,
    HttpStart,
    HttpStop,
    HttpFailed,
    HttpConnected,
    HttpLeftQueue,
    HttpBodyStart,
    NpgsqlStart,
    NpgsqlStop,
    ActivityStart,
    ActivityStop,
    Bridged,
    BulkType,
    BulkRoots,
    BulkDependentHandles,
    BulkNodes,
    BulkEdges,
    BulkStatics,
}

/// <summary>Only counters and meters have a layout, and only if it is understood.</summary>
internal sealed record EventType(EventKind Kind, bool IsRundown, string Provider, string Name, PayloadLayout? Layout);

/// <summary>What each metadata id stands for. The runtime's events come without names or fields, so provider and id decide; Universal events go by name.</summary>
internal sealed class EventTypes
{
    /// <summary>Written by dotflame into a recording that it mended. Stored snapshots hold it, so it must not change.</summary>
    public const string Recorder = "Dotflame-Recorder";
    public const uint BrokeOffEventId = 1;

    public const string Sampler = "Microsoft-DotNETCore-SampleProfiler";
    private const string EventPipe = "Microsoft-DotNETCore-EventPipe";
    public const string Runtime = "Microsoft-Windows-DotNETRuntime";
    public const string RuntimePrivate = "Microsoft-Windows-DotNETRuntimePrivate";
    public const string Rundown = "Microsoft-Windows-DotNETRuntimeRundown";
    private const string UniversalEvents = "Universal.Events";
    private const string UniversalSystem = "Universal.System";
    public const string Benchmark = "BenchmarkDotNet.EngineEventSource";
    private const string Tpl = "System.Threading.Tasks.TplEventSource";
    private const string Hosting = "Microsoft.AspNetCore.Hosting";
    private const string Http = "System.Net.Http";
    private const string Bridge = "Microsoft-Diagnostics-DiagnosticSource";
    private readonly List<EventType> types = [];
    private IndexTable ids = new(Limits.EventTypes, "event types");

    /// <summary>Set only while every event is being listed.</summary>
    public Listing.EventListing? Listing { get; set; }

    /// <summary>Before version 6, metadata is the payload of an event.</summary>
    public void DefineFromPayload(ReadOnlySpan<byte> payload)
    {
        var reader = new ByteReader(payload);
        Define(reader.U32(), reader.TerminatedUtf16(), reader.U32(), reader.TerminatedUtf16(), reader, PayloadLayout.FromVersion3);
    }

    public void Define(uint metadataId, string provider, uint eventId, string eventName, ByteReader afterName, Func<ByteReader, PayloadLayout?> readLayout)
    {
        int index = ids.Intern(metadataId);
        EventKind kind = Classify(provider, eventId, eventName);
        var type = new EventType(kind, provider == Rundown, provider, eventName, kind is EventKind.Counter or EventKind.Meter ? readLayout(afterName) : null);
        if (index == types.Count)
        {
            types.Add(type);
        }
        types[index] = type;
        Listing?.Define(type, eventId, eventName, afterName);
    }

    public void Clear()
    {
        types.Clear();
        ids = new IndexTable(Limits.EventTypes, "event types");
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public EventType Find(uint metadataId)
    {
        int index = ids.Find(metadataId);
        return index >= 0 ? types[index] : throw DecodeException.Damaged("an event has an undefined type");
    }

    public static EventKind Classify(string provider, uint eventId, string eventName) => (provider, eventId) switch
    {
        (Sampler, 0) => EventKind.Sample,
        (EventPipe, 1) => EventKind.ProcessInfo,
        (Runtime or Rundown, 143) => EventKind.MethodLoad,
        (Runtime, 144) => EventKind.MethodUnload,
        (Rundown, 144) => EventKind.MethodRundown,
        (Runtime, 159) => EventKind.EntryPoint,
        (RuntimePrivate, 189) => EventKind.InlineTree,
        (Runtime, 190) or (Rundown, 149 or 150) => EventKind.ILMap,
        (Runtime, 152 or 153) or (Rundown, 153 or 154) => EventKind.Module,
        (Runtime or Rundown, 187) => EventKind.RuntimeInfo,
        (Rundown, 146) => EventKind.RundownComplete,
        (Recorder, BrokeOffEventId) => EventKind.BrokeOff,
        (Recorder, RecorderEvent.ProcessClockId) => EventKind.ProcessClock,
        (Recorder, RecorderEvent.ThreadClockId) => EventKind.ThreadClock,
        (Recorder, RecorderEvent.ThreadNameId) => EventKind.SystemThreadName,
        (Recorder, RecorderEvent.CpuLimitId) => EventKind.CpuLimit,
        (Recorder, RecorderEvent.SourceFileId) => EventKind.SourceFile,
        (Recorder, RecorderEvent.MethodLinesId) => EventKind.MethodLines,
        (Recorder, RecorderEvent.SamplerId) => EventKind.Sampler,
        (Recorder, RecorderEvent.WokeId) => EventKind.Woke,
        (Recorder, RecorderEvent.SliceId) => EventKind.Slice,
        (Recorder, RecorderEvent.ResidentId) => EventKind.Resident,
        (Recorder, RecorderEvent.NativeHeldId) => EventKind.NativeHeld,
        (Recorder, RecorderEvent.MarkId) => EventKind.Mark,
        (Recorder, RecorderEvent.RunId) => EventKind.Run,
        (Runtime, 35) => EventKind.GcTriggered,
        (Runtime, 1) => EventKind.GcStart,
        (Runtime, 2) => EventKind.GcEnd,
        (Runtime, 4) => EventKind.HeapStats,
        (Runtime, 9) => EventKind.SuspendStart,
        (Runtime, 8) => EventKind.SuspendStop,
        (Runtime, 7) => EventKind.RestartStart,
        (Runtime, 3) => EventKind.RestartStop,
        (Runtime, 10) => EventKind.AllocationTick,
        (Runtime, 303) => EventKind.AllocationSample,
        (Runtime, 81) => EventKind.ContentionStart,
        (Runtime, 91) => EventKind.ContentionStop,
        (Runtime, 301) => EventKind.WaitStart,
        (Runtime, 302) => EventKind.WaitStop,
        (Runtime, 80) => EventKind.Exception,
        (Runtime, 145) => EventKind.JitStart,
        (Runtime, 55) => EventKind.PoolAdjustment,
        (Runtime, 15) => EventKind.BulkType,
        (Runtime, 16) => EventKind.BulkRoots,
        (Runtime, 17) => EventKind.BulkDependentHandles,
        (Runtime, 18) => EventKind.BulkNodes,
        (Runtime, 19) => EventKind.BulkEdges,
        (Runtime, 38) => EventKind.BulkStatics,
        (Tpl, 7) => EventKind.TaskScheduled,
        (Tpl, 8) => EventKind.TaskStarted,
        (Tpl, 10) => EventKind.TaskWaitBegin,
        (Tpl, 11) => EventKind.TaskWaitEnd,
        (Tpl, 12) => EventKind.TaskYielded,
        (Tpl, 17) => EventKind.TaskWork,
        (Tpl, 19) => EventKind.TaskYieldEnded,
        (Tpl, 25) => EventKind.ActivitySet,
        (Benchmark, _) when eventName == "WorkloadActualStart" => EventKind.MeasuredStart,
        (Benchmark, _) when eventName == "WorkloadActualStop" => EventKind.MeasuredStop,
        _ when eventName == "EventCounters" => EventKind.Counter,
        ("System.Diagnostics.Metrics", _) => EventKind.Meter,
        // A self-describing source numbers its events as they first occur.
        (Hosting, _) when eventName == "RequestStart" => EventKind.RequestStart,
        (Hosting, _) when eventName == "RequestStop" => EventKind.RequestStop,
        (Hosting, _) when eventName == "UnhandledException" => EventKind.RequestFailed,
        ("Grpc.AspNetCore.Server", _) when eventName == "CallFailed" => EventKind.GrpcFailed,
        (Http, 1) => EventKind.HttpStart,
        (Http, 2) => EventKind.HttpStop,
        (Http, 3) => EventKind.HttpFailed,
        (Http, 4) => EventKind.HttpConnected,
        (Http, 6) => EventKind.HttpLeftQueue,
        (Http, 13) => EventKind.HttpBodyStart,
        ("Npgsql.Sql", _) when eventName == "CommandStart" => EventKind.NpgsqlStart,
        ("Npgsql.Sql", _) when eventName == "CommandStop" => EventKind.NpgsqlStop,
        (Bridge, _) when eventName == "ActivityStart" => EventKind.ActivityStart,
        (Bridge, _) when eventName == "ActivityStop" => EventKind.ActivityStop,
        (Bridge, _) when eventName == "Event" || eventName.Contains("Activity", StringComparison.Ordinal) => EventKind.Bridged,
        (UniversalEvents, _) when eventName == "cpu" => EventKind.CpuSample,
        (UniversalEvents, _) when eventName == "cswitch" => EventKind.ContextSwitch,
        (UniversalSystem, _) when eventName is "ExistingProcess" or "ProcessCreate" => EventKind.ProcessStart,
        (UniversalSystem, _) when eventName == "ProcessExit" => EventKind.ProcessExit,
        (UniversalSystem, _) when eventName == "ProcessMapping" => EventKind.Mapping,
        (UniversalSystem, _) when eventName == "ProcessSymbol" => EventKind.Symbol,
        _ => EventKind.Other,
    };
}
