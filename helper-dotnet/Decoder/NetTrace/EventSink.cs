using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.NetTrace;

/// <summary>Where the events of every container go. A new kind of event needs an <see cref="EventKind"/> and a case here.</summary>
internal sealed class EventSink
{
    public EventSink(Profile profile, TraceHeader header)
    {
        Stacks = new StackTable(header.PointerBytes);
        Samples = new SampleCollector(profile.Time, header, Stacks, Processes);
        LastEventTicks = header.StartTicks;
    }

    public EventTypes Types { get; } = new();
    public LostEvents Lost { get; } = new();
    public ProcessTable Processes { get; } = new();
    public SymbolMap Symbols { get; } = new();
    public StackTable Stacks { get; }
    public SampleCollector Samples { get; }
    public long LastEventTicks { get; private set; }
    public bool HasRundown { get; private set; }
    public bool RundownIsComplete { get; private set; }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public void Add(in TraceEvent current)
    {
        EventKind kind = current.Type.Kind;
        TraceProcess process = current.Thread.Process;
        // The process's details are written as the session stops, like the rundown.
        if (!current.Type.IsRundown && kind != EventKind.ProcessInfo)
        {
            LastEventTicks = Math.Max(LastEventTicks, current.Ticks);
        }
        switch (kind)
        {
            case EventKind.Sample:
                Samples.AddRuntimeSample(current);
                break;
            case EventKind.CpuSample:
                Samples.AddCpuSample(current);
                break;
            case EventKind.ContextSwitch:
                Samples.AddContextSwitch(current);
                break;
            case EventKind.MethodLoad or EventKind.MethodUnload or EventKind.MethodRundown:
                process.Methods.AddMethod(current);
                HasRundown |= kind == EventKind.MethodRundown;
                break;
            case EventKind.Module:
                process.Methods.AddModule(current.Payload);
                break;
            case EventKind.RundownComplete:
                RundownIsComplete = true;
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
        }
    }
}
