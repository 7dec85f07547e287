using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Etw;

/// <summary>Gives each event of a trace, in time order, to whatever keeps its kind.</summary>
internal sealed class EtwCollector(EventSink sink, ulong kernelStart)
{
    private const uint ClrStackId = 82;
    private const byte WaitingState = 5;
    private const byte TerminatedState = 4;

    /// <summary>The CLR's payloads are those of a .nettrace. Only a manifest would describe an EventSource's.</summary>
    private static readonly Dictionary<Guid, string> Providers = new()
    {
        [new("e13c0d23-ccbc-4e12-931b-d9cc2eee27e4")] = EventTypes.Runtime,
        [new("a669021c-c450-4609-a035-5af59af4df18")] = EventTypes.Rundown,
        [new("b72d0890-7a18-5b01-3bbd-89af5f3b954f")] = EventTypes.Benchmark,
    };

    private readonly Dictionary<(string, uint), EventType> types = [];
    private readonly Dictionary<int, EtwThread> idleThreads = [];
    private long? firstSwitchTicks;

    public EtwThreads Threads { get; } = new(sink);
    public EtwLog Log { get; } = new(kernelStart);

    /// <summary>Between samples, in units of 100 ns, or 0 while the trace has not said.</summary>
    public int Interval { get; private set; }
    public long SampleCount { get; private set; }
    public long LostCount { get; private set; }
    public long BuffersWritten { get; private set; }
    public bool HasCompactSwitches { get; private set; }

    public void Add(EtwEvent current, int processor)
    {
        if (!current.IsKernel)
        {
            AddFromProvider(current);
            return;
        }
        var reader = new ByteReader(current.Payload);
        switch (current.Hook)
        {
            case Hook.Sample:
                AddSample(reader.Unsigned(current.PointerBytes), reader.U32(), current.Ticks, processor);
                break;
            case Hook.ContextSwitch:
                AddSwitch(reader, current.Ticks);
                break;
            case Hook.Stack or Hook.KernelKey or Hook.UserKey:
                AddStack(reader, current);
                break;
            case Hook.KeyDeleted or Hook.KeyAtEnd:
                Log.Stacks.Define(reader.Unsigned(current.PointerBytes), reader.Bytes(reader.Remaining), current.PointerBytes);
                break;
            case (>= Hook.ThreadStart and <= Hook.ThreadAtEnd) or Hook.ThreadName:
                Threads.AddThread(current);
                break;
            case >= Hook.ProcessStart and <= Hook.ProcessAtEnd:
                Threads.AddProcess(current);
                break;
            case Hook.ProcessImageLoad or Hook.ImageLoad or Hook.ImageUnload or Hook.ImageAtStart or Hook.ImageAtEnd:
                Threads.AddImage(current, kernelStart);
                break;
            // Source 0 is the timer; the others are processor counters.
            case >= Hook.IntervalSet and <= Hook.SamplingEnd when reader.U32() == 0 && (current.Hook != Hook.SamplingEnd || Interval == 0):
                Interval = (int)Math.Min(reader.U32(), int.MaxValue);
                break;
            case Hook.CompactSwitches:
                HasCompactSwitches = true;
                break;
            case Hook.Header:
                var header = LogHeader.Read(current);
                (LostCount, BuffersWritten) = (LostCount + header.LostCount, BuffersWritten + header.BuffersWritten);
                break;
        }
    }

    private void AddSample(ulong address, uint threadId, long ticks, int processor)
    {
        SampleCount++;
        // All processors' idle threads have the id 0.
        if (threadId == 0 && !idleThreads.ContainsKey(processor))
        {
            idleThreads[processor] = new EtwThread((uint)processor) { Process = sink.Processes.Process(0), Name = $"Processor {processor}" };
            idleThreads[processor].Process!.Name ??= "Idle";
        }
        EtwThread thread = threadId == 0 ? idleThreads[processor] : Threads.Find(threadId);
        (thread.Off, thread.HasRun) = (null, true);
        Log.AddSample(thread, ticks, address, Interval, isIdle: threadId == 0);
    }

    private void AddSwitch(ByteReader reader, long ticks)
    {
        (uint newId, uint oldId) = (reader.U32(), reader.U32());
        reader.Skip(6); // priorities, the reason and mode of the wait
        byte state = reader.U8();
        firstSwitchTicks ??= ticks;
        if (oldId != 0)
        {
            EtwThread old = Threads.Find(oldId);
            (old.Off, old.HasRun) = (state == TerminatedState ? null : (ticks, state == WaitingState ? SampleCollector.OffCpuType : SampleCollector.PreemptedType), true);
        }
        if (newId != 0)
        {
            EtwThread thread = Threads.Find(newId);
            // One that has not run since switches were first logged has waited all that time.
            if ((thread.Off ?? (thread.HasRun ? null : (firstSwitchTicks.Value, SampleCollector.OffCpuType))) is (long since, byte type))
            {
                Log.AddWait(thread, ticks, since, type);
            }
            (thread.Off, thread.HasRun) = (null, true);
        }
    }

    private void AddStack(ByteReader reader, EtwEvent current)
    {
        (long eventTicks, uint processId, uint threadId) = ((long)reader.U64(), reader.U32(), reader.U32());
        EtwThread thread = Threads.Find(threadId, processId);
        if (current.Hook == Hook.Stack)
        {
            Log.AddStack(thread, eventTicks, EtwStacks.ReadAddresses(reader.Bytes(reader.Remaining), current.PointerBytes));
        }
        else if (current.Hook == Hook.KernelKey)
        {
            Log.AddKernelHalf(thread, eventTicks, Log.Stacks.Refer(reader.Unsigned(current.PointerBytes)));
        }
        else
        {
            Log.AddUserHalf(thread, eventTicks, Log.Stacks.Refer(reader.Unsigned(current.PointerBytes)));
        }
    }

    private void AddFromProvider(EtwEvent current)
    {
        if (!Providers.TryGetValue(current.Provider, out string? provider))
        {
            return;
        }
        EtwThread thread = Threads.FindIn(current.ThreadId, current.ProcessId);
        ReadOnlySpan<byte> payload = current.Split(out ReadOnlySpan<byte> stack, out int stackPointerBytes);
        if (current.Id == ClrStackId && provider == EventTypes.Runtime)
        {
            var reader = new ByteReader(payload);
            reader.Skip(4); // runtime instance
            long bytes = Math.Min((long)reader.U32() * current.PointerBytes, reader.Remaining);
            if (thread.LastClrEntry >= 0)
            {
                Log.AddClrStack(thread.LastClrEntry, EtwStacks.ReadAddresses(reader.Bytes(bytes), current.PointerBytes));
            }
            thread.LastClrEntry = -1;
            return;
        }
        EventType type = TypeOf(provider, current.Id);
        thread.LastClrEntry = type.Kind is EventKind.Other or >= EventKind.BulkType || thread.Process is null ? -1 : Log.AddEvent(thread, current.Ticks, type, payload);
        if (thread is { LastClrEntry: >= 0, Process: TraceProcess process })
        {
            (process.PointerBytes, process.IsDotNet) = (current.PointerBytes, true);
            Log.AddStack(thread, current.Ticks, EtwStacks.ReadAddresses(stack, stackPointerBytes));
        }
    }

    private EventType TypeOf(string provider, uint id)
    {
        if (!types.TryGetValue((provider, id), out EventType? type))
        {
            string name = (provider, id) switch { (EventTypes.Benchmark, 15) => "WorkloadActualStart", (EventTypes.Benchmark, 16) => "WorkloadActualStop", _ => "" };
            types[(provider, id)] = type = new EventType(EventTypes.Classify(provider, id, name), provider == EventTypes.Rundown, provider, name, null);
        }
        return type;
    }
}
