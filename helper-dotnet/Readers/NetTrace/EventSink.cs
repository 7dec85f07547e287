using Dotflame.Decoder.NetTrace.Events;
using Dotflame.Decoder.NetTrace.Heap;
using Dotflame.Decoder.NetTrace.Sampled;
using Dotflame.Decoder.NetTrace.Spans;
using Dotflame.Decoder.NetTrace.Tasks;

namespace Dotflame.Decoder.NetTrace;

/// <summary>Where the events of every container go. A new kind of event needs an <see cref="EventKind"/> and a case here.</summary>
internal sealed class EventSink
{
    public EventSink(Profile profile, TraceHeader header)
    {
        Clocks = new ClockCollector(header);
        Stacks = new StackTable(header.PointerBytes);
        Samples = new SampleCollector(profile.Time, header, Stacks, Processes);
        OwnSamples = new SampleLog(header, Stacks);
        Sliced = new SlicedEvents(header);
        StackEvents = new StackEvents(header, Stacks, Sliced);
        Header = header;
        Spans = new SpanCollector(header, Stacks, Sliced);
        Tasks = new TaskCollector(header, Stacks, Sliced.Details);
        Heap = new HeapCollector(header);
        LastEventTicks = header.StartTicks;
    }

    public ClockCollector Clocks { get; }
    public EventTypes Types { get; } = new();
    public LostEvents Lost { get; } = new();
    public ProcessTable Processes { get; } = new();
    public SymbolMap Symbols { get; } = new();
    public ImageMap Images { get; } = new();
    public StackTable Stacks { get; }
    public SampleCollector Samples { get; }
    public SampleLog OwnSamples { get; }
    public SlicedEvents Sliced { get; }
    public StackEvents StackEvents { get; }
    public TraceHeader Header { get; }
    public SpanCollector Spans { get; }
    public TaskCollector Tasks { get; }
    public HeapCollector Heap { get; }
    public long LastEventTicks { get; private set; }
    public bool HasRundown { get; private set; }
    public bool RundownIsComplete { get; private set; }
    public bool BrokeOff { get; private set; }
    public (long Ticks, string Cause)? Mark { get; private set; }
    public ProgramRun? Run { get; private set; }

    public void Add(in TraceEvent current)
    {
        Types.Listing?.Add(current, Stacks);
        EventKind kind = current.Type.Kind;
        TraceProcess process = current.Thread.Process;
        if (kind == EventKind.Sample && OwnSamples.IsOwn(current))
        {
            OwnSamples.Add(current);
            return;
        }
        // The sampler's session outlasts the recording's own in a program that ends by itself.
        if (kind == EventKind.Sample && current.Ticks > Clocks.RundownStartTicks && OwnSamples.Sampler is not null)
        {
            return;
        }
        // The process's details are written as the session stops, like the rundown. Our own events go on after the program's.
        if (!current.Type.IsRundown && kind is not (EventKind.ProcessInfo or EventKind.EntryPoint or (>= EventKind.BrokeOff and <= EventKind.MethodLines)))
        {
            LastEventTicks = Math.Max(LastEventTicks, current.Ticks);
        }
        else if (current.Type.IsRundown)
        {
            Clocks.NoteRundown(current.Ticks);
        }
        switch (kind)
        {
            case EventKind.Sample:
                Samples.AddRuntimeSample(current);
                break;
            case EventKind.SuspendStart or EventKind.SuspendStop or EventKind.RestartStart or EventKind.RestartStop:
                ReportsOf(current).Pauses.Add(current);
                break;
            case EventKind.CpuSample:
                Samples.AddCpuSample(current);
                break;
            case EventKind.ContextSwitch:
                LastEventTicks = Math.Max(LastEventTicks, Samples.AddContextSwitch(current));
                break;
            case EventKind.MethodLoad or EventKind.MethodUnload or EventKind.MethodRundown:
                HasRundown |= process.Methods.AddMethod(current) && kind == EventKind.MethodRundown;
                if (kind == EventKind.MethodLoad && !current.Type.IsRundown)
                {
                    ReportsOf(current).Jit.Load(current);
                }
                break;
            // Only dotflame's recorder lists every one, and only then does the nearest hold an address.
            case EventKind.EntryPoint when BrokeOff:
                process.Methods.AddEntryPoint(current);
                break;
            case EventKind.InlineTree:
                process.Methods.Inlining.Add(current);
                break;
            case EventKind.Sampler:
                OwnSamples.AddSampler(current.Payload);
                break;
            case EventKind.Woke:
                OwnSamples.AddWoke(current);
                break;
            case EventKind.Slice:
                // A row's samples are given to requests by their moments, so those must not be guessed across a gap.
                if (Sliced.Add(current) && Tasks.HasEvents)
                {
                    Samples.BeginNewRows();
                }
                break;
            case EventKind.Module:
                process.Methods.Lines.AddModule(current.Payload);
                break;
            case EventKind.ILMap:
                process.Methods.Lines.Maps.Add(current);
                break;
            case EventKind.SourceFile or EventKind.MethodLines:
                process.Methods.Lines.Kept.Add(current);
                break;
            case EventKind.RundownComplete:
                RundownIsComplete = true;
                break;
            case EventKind.BrokeOff:
                BrokeOff = true;
                break;
            case >= EventKind.ProcessClock and <= EventKind.CpuLimit:
                Clocks.Add(current);
                break;
            case EventKind.ProcessInfo:
                ProcessDetails.ReadProcess(current.Payload, process);
                break;
            case EventKind.RuntimeInfo:
                ProcessDetails.ReadRuntime(current.Payload, process);
                break;
            case EventKind.ProcessStart:
                ProcessDetails.ReadName(current.Payload, Processes.Start(process));
                break;
            case EventKind.ProcessExit:
                process.HasExited = true;
                break;
            case EventKind.Mapping:
                Symbols.AddMapping(current);
                break;
            case EventKind.Symbol:
                Symbols.AddSymbol(current);
                break;
            case not EventKind.Other:
                AddDiagnostic(current);
                break;
        }
    }

    public void NoteTime(long ticks) => LastEventTicks = Math.Max(LastEventTicks, ticks);

    private RuntimeCollector ReportsOf(in TraceEvent current) => current.Thread.Process.Reports ??= new RuntimeCollector(Header);

    /// <summary>Kept apart, so that the path of a sample stays small.</summary>
    private void AddDiagnostic(in TraceEvent current)
    {
        switch (current.Type.Kind)
        {
            case EventKind.GcTriggered when OwnSamples.HasSamples:
                OwnSamples.Collections.AddTrigger(current);
                break;
            case EventKind.GcStart:
                ReportsOf(current).AddGc(current);
                OwnSamples.Collections.AddStart(current);
                break;
            case EventKind.GcEnd:
                ReportsOf(current).Heap.EndGc(current);
                Heap.EndGc(current.Ticks);
                break;
            case >= EventKind.BulkType and <= EventKind.BulkStatics:
                Heap.Add(current);
                break;
            case EventKind.HeapStats:
                ReportsOf(current).Heap.Add(current);
                break;
            case EventKind.JitStart:
                ReportsOf(current).Jit.Start(current);
                break;
            case EventKind.PoolAdjustment:
                ReportsOf(current).AddPoolAdjustment(current);
                break;
            case EventKind.Counter or EventKind.Meter:
                ReportsOf(current).Counters.Add(current);
                break;
            case EventKind.Resident:
                ReportsOf(current).Counters.Add(ResidentParts.Read(current.Payload).Readings, current.Ticks);
                break;
            case EventKind.NativeHeld:
                StackEvents.AddNativeHeld(current);
                break;
            case EventKind.Mark:
                Mark = (current.Ticks, new ByteReader(current.Payload).TerminatedUtf16());
                break;
            case EventKind.Run:
                Run = ProcessDetails.ReadRun(current.Payload);
                break;
            case EventKind.AllocationTick:
                StackEvents.AddAllocationTick(current);
                break;
            case EventKind.AllocationSample:
                StackEvents.AddAllocationSample(current);
                break;
            case EventKind.Exception:
                StackEvents.AddException(current);
                Spans.AddException(current);
                break;
            case >= EventKind.RequestStart and <= EventKind.Bridged:
                Spans.Add(current);
                break;
            case >= EventKind.TaskWaitBegin and <= EventKind.ActivitySet:
                Tasks.Add(current);
                break;
            case EventKind.ContentionStart:
                StackEvents.Contention.Start(current);
                break;
            case EventKind.ContentionStop:
                StackEvents.Contention.Stop(current);
                break;
            case EventKind.WaitStart:
                StackEvents.Waits.Start(current);
                break;
            case EventKind.WaitStop:
                StackEvents.Waits.Stop(current);
                break;
            case EventKind.MeasuredStart:
                ReportsOf(current).Measured.Start(current);
                break;
            case EventKind.MeasuredStop:
                ReportsOf(current).Measured.Stop(current);
                break;
        }
    }
}
