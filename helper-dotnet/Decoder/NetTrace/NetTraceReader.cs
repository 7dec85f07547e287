using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.NetTrace;

/// <summary>Decodes a version 4 or 5 .nettrace file in one pass.</summary>
internal sealed class NetTraceReader
{
    private const int RuntimeStackCap = 100;
    private const double BlocksShare = 0.85;
    private readonly Profile profile = new("nettrace");
    private readonly EventTypes types = new();
    private readonly LostEvents lost = new();
    private readonly BlockStream blocks;
    private readonly StackTable stacks;
    private readonly MethodMap methods;
    private readonly SampleCollector samples;
    private long lastEventTicks;
    private bool rundownComplete;

    private NetTraceReader(InputFile file)
    {
        blocks = new BlockStream(file);
        stacks = new StackTable(blocks.Header.PointerBytes);
        methods = new MethodMap(file);
        samples = new SampleCollector(profile, blocks.Header, stacks);
        lastEventTicks = blocks.Header.StartTicks;
        profile.Time.HasTimes = true;
    }

    public static Profile Read(InputFile file, Action<double> progress)
    {
        var reader = new NetTraceReader(file);
        while (reader.blocks.TryRead(out BlockKind kind, out ReadOnlySpan<byte> content))
        {
            reader.ReadBlock(kind, content);
            progress(BlocksShare * reader.blocks.Position / file.Length);
        }
        reader.NameStacks(done => progress(BlocksShare + (1 - BlocksShare) * done));
        reader.Describe();
        reader.Warn(file.Length);
        return reader.profile;
    }

    private void ReadBlock(BlockKind kind, ReadOnlySpan<byte> content)
    {
        switch (kind)
        {
            case BlockKind.Events:
                ReadEvents(content);
                break;
            case BlockKind.Metadata:
                for (var record = new EventCursor(content, blocks.ContentOffset); record.MoveNext();)
                {
                    types.Define(record.Payload);
                }
                break;
            case BlockKind.Stacks:
                stacks.AddBlock(content);
                break;
            case BlockKind.SequencePoint:
                lost.OnSequencePoint(content);
                stacks.ExpireIds();
                break;
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void ReadEvents(ReadOnlySpan<byte> block)
    {
        for (var current = new EventCursor(block, blocks.ContentOffset); current.MoveNext();)
        {
            lost.OnEvent(current.CaptureThreadId, current.Sequence);
            EventType type = types.Find(current.MetadataId);
            // The process's details are written as the session stops, like the rundown.
            if (!type.IsRundown && type.Kind != EventKind.ProcessInfo)
            {
                lastEventTicks = Math.Max(lastEventTicks, current.Ticks);
            }
            switch (type.Kind)
            {
                case EventKind.Sample:
                    samples.Add(current);
                    break;
                case EventKind.MethodLoad or EventKind.MethodUnload or EventKind.MethodRundown:
                    methods.AddMethod(type.Kind, current);
                    break;
                case EventKind.Module:
                    methods.AddModule(current.Payload);
                    break;
                case EventKind.ProcessInfo:
                    ProcessDetails.ReadProcess(current.Payload, profile.Description);
                    break;
                case EventKind.RuntimeInfo:
                    ProcessDetails.ReadRuntime(current.Payload, profile.Description);
                    break;
                case EventKind.RundownComplete:
                    rundownComplete = true;
                    break;
            }
        }
    }

    /// <summary>Folds the tree of addresses into the tree of functions.</summary>
    private void NameStacks(Action<double> progress)
    {
        int[] functionOfAddress = methods.Resolve(stacks, profile.Functions, () => progress(0));
        CallTree addresses = stacks.Tree;
        var functionNodeOf = new int[addresses.Count];
        for (int node = 1; node < functionNodeOf.Length; node++)
        {
            functionNodeOf[node] = profile.Tree.Child(functionNodeOf[addresses.Parent(node)], functionOfAddress[addresses.Frame(node)]);
            if ((node & 0xFFFF) == 0)
            {
                progress((double)node / functionNodeOf.Length);
            }
        }
        samples.MoveToFunctionNodes(functionNodeOf);
    }

    private void Describe()
    {
        Description description = profile.Description;
        description.PayloadType = profile.Time.Length > 0 ? "sampling" : "events";
        description.ProcessId = blocks.Header.ProcessId;
        description.StartedAt = blocks.Header.StartedAt;
        description.DurationMs = blocks.Header.ToMs(lastEventTicks - blocks.Header.StartTicks);
        description.StackCap = RuntimeStackCap;
    }

    private void Warn(long fileBytes)
    {
        void Add(string code, string message) => profile.Warnings.Add(new Warning(code, message));

        if (!blocks.ReachedEndTag)
        {
            Add("cut-short", $"The trace is cut short after {profile.Description.DurationMs / 1000:N1} s ({blocks.Position:N0} of its {fileBytes:N0} bytes are usable); let dotnet-trace finish writing before you stop it or the program.");
        }
        else if (blocks.Position + 1 < fileBytes)
        {
            Add("trailing-data", $"{fileBytes - blocks.Position - 1:N0} bytes after the trace's end mark were ignored; if the profile looks short, copy the file again.");
        }
        if (lost.Count > 0)
        {
            Add("events-lost", $"{lost.Count:N0} events were lost while recording, and the time of lost samples falls on the sample before them; record with a larger --buffersize or fewer providers.");
        }
        if (samples.OutOfOrderCount > 0)
        {
            Add("events-repaired", $"{samples.OutOfOrderCount:N0} samples were dated before their predecessors and were moved up to them; record again if times look wrong.");
        }
        if (profile.Time.Length == 0)
        {
            Add("no-samples", "The trace has no samples; record with `dotnet-trace collect` and its default profile, or add Microsoft-DotNETCore-SampleProfiler to --providers.");
        }
        else if (!methods.HasRundown)
        {
            Add("no-rundown", "The trace has no rundown, so only methods compiled while recording have names; stop the recording before the program is killed, and leave --rundown on.");
        }
        else if (!rundownComplete)
        {
            Add("rundown-incomplete", "The trace's rundown stops early, so some methods and assemblies may lack names; let dotnet-trace finish, and record with a larger --buffersize.");
        }
    }
}
