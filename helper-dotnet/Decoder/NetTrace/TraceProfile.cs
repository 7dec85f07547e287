namespace Dotflame.Decoder.NetTrace;

/// <summary>Turns the events that a sink has gathered into a profile, whichever kind of trace they came from.</summary>
internal static class TraceProfile
{
    /// <summary>Returns where each node of the address tree went, and how many addresses stay without a name.</summary>
    public static (int[] FunctionNodeOf, int UnnamedAddresses) Complete(Profile profile, EventSink events, IByteSource payloads, Action<double> progress)
    {
        TraceHeader header = events.Header;
        events.Stacks.Finish();
        // So that the steps below take the memory that growing lists have left behind.
        GC.Collect();
        var naming = new Naming(payloads, profile, events.Stacks.FrameCount, () => progress(0));
        int unnamedAddresses = NameFrames(events, naming);
        int[] functionNodeOf = FoldTree(events.Stacks.Tree, naming.FunctionOfFrame, profile, events.Images.Functions, progress);
        naming.LineFrames.Build(profile, events.Stacks.Tree, functionNodeOf);
        events.Samples.MoveToFunctionNodes(functionNodeOf);
        events.StackEvents.AddTo(profile, events.Images.LeaveModules(profile.Tree, functionNodeOf), naming.LineFrames, events.Processes, events.LastEventTicks);
        naming.LineFrames.AddTo(profile);
        profile.Sources.AddTo(profile);
        events.Spans.AddTo(profile, functionNodeOf, events.Processes, events.LastEventTicks, events.Lost.Count);
        events.Tasks.AddTo(profile, functionNodeOf, naming.LineFrames.OfNode, events);

        events.Processes.Describe(profile, header, events.StackEvents.Exceptions.Messages);
        Description description = profile.Description;
        description.PayloadType = profile.Time.Length > 0 ? "sampling" : "events";
        description.StartedAt = header.StartedAt;
        description.CoreCount = header.CoreCount;
        description.DurationMs = header.MsBetween(header.StartTicks, events.LastEventTicks);
        return (functionNodeOf, unnamedAddresses);
    }

    private static int NameFrames(EventSink events, Naming naming)
    {
        foreach (TraceProcess process in events.Processes.All)
        {
            SortedAddresses addresses = process.Addresses.Sort();
            process.Methods.Resolve(addresses, naming);
            events.Symbols.Resolve(process, addresses, naming);
            events.Images.Resolve(process, addresses, naming);
        }
        return naming.Finish();
    }

    /// <summary>Folds the tree of addresses into the tree of functions. A run of frames in one module becomes one.</summary>
    private static int[] FoldTree(CallTree addresses, int[] functionOfFrame, Profile profile, HashSet<int> modules, Action<double> progress)
    {
        var functionNodeOf = new int[addresses.Count];
        for (int node = 1; node < functionNodeOf.Length; node++)
        {
            int frame = addresses.Frame(node);
            int function = frame == StackTable.OffCpuFrame ? profile.Functions.Special("[off CPU]") : functionOfFrame[frame];
            int caller = functionNodeOf[addresses.Parent(node)];
            functionNodeOf[node] = modules.Count > 0 && caller > 0 && profile.Tree.Frame(caller) == function && modules.Contains(function) ? caller : profile.Tree.Child(caller, function);
            if ((node & 0xFFFF) == 0)
            {
                progress((double)node / functionNodeOf.Length);
            }
        }
        return functionNodeOf;
    }
}
