namespace Dotflame.Decoder.NetTrace;

/// <summary>Turns the events that a sink has gathered into a profile, whichever kind of trace they came from.</summary>
internal static class TraceProfile
{
    /// <summary>Returns where each node of the address tree went, and how many addresses stay without a name.</summary>
    public static (int[] FunctionNodeOf, int UnnamedAddresses) Complete(Profile profile, EventSink events, IByteSource payloads, Action<double> progress)
    {
        TraceHeader header = events.Header;
        events.Stacks.Finish();
        events.NoteTime(Math.Min(events.Sliced.EndTicks, events.Clocks.RundownStartTicks));
        events.Sliced.Finish(profile, events.LastEventTicks);
        // Only requests and awaits need the samples' true moments, and rows that keep those cannot be joined.
        bool keepsMoments = false;
        if (events.Sliced.Samples.HasGaps && events.Samples.KernelSampleCount == 0 && events.Samples.Stretch(events.Sliced.Samples) is var moments && events.Tasks.HasEvents)
        {
            profile.Tables.Add(moments);
            keepsMoments = true;
        }
        // So that the steps below take the memory that growing lists have left behind.
        GC.Collect();
        var naming = new Naming(payloads, profile, events.Stacks.FrameCount, () => progress(0));
        int unnamedAddresses = NameFrames(events, naming);
        InlinedCalls.GiveToCallers(events.Stacks.Tree, naming);
        // Rows that the runtime's sampler or the kernel gave cannot be mixed with those of dotflame's own.
        bool isOwn = events.OwnSamples.HasSamples && profile.Time.Length == 0;
        if (isOwn)
        {
            events.OwnSamples.AddRows(profile, events, naming);
        }
        int[] functionNodeOf = FunctionTree.Fold(events.Stacks.Tree, naming, profile.Tree, events.Images.Functions, progress);
        naming.LineFrames.Build(profile, events.Stacks.Tree, functionNodeOf, naming);
        events.Samples.MoveToFunctionNodes(functionNodeOf, joins: !isOwn && !keepsMoments);
        events.StackEvents.AddTo(profile, events.Images.LeaveModules(profile.Tree, functionNodeOf), naming.LineFrames, events.Processes, events.LastEventTicks);
        naming.LineFrames.AddTo(profile);
        profile.Sources.AddTo(profile);
        events.Spans.AddTo(profile, functionNodeOf, events.Processes, events.LastEventTicks, events.Lost.Count);
        events.Tasks.AddTo(profile, functionNodeOf, naming.LineFrames.OfNode, events);

        events.Processes.Describe(profile, header, events.StackEvents.Exceptions.Messages);
        Description description = profile.Description;
        description.PayloadType = profile.Time.Length > 0 ? "sampling" : "events";
        description.Sampler = isOwn ? events.OwnSamples.Sampler : events.Samples.KernelSampleCount > 0 ? "kernel" : profile.Time.Length > 0 ? "runtime" : null;
        description.StartedAt = header.StartedAt;
        description.Run = events.Run;
        description.CoreCount = header.CoreCount;
        description.DurationMs = header.MsBetween(header.StartTicks, events.LastEventTicks);
        // A program's end is noticed after its last event.
        description.Mark = events.Mark is (long ticks, string cause) ? (header.MsSinceStart(Math.Min(ticks, events.LastEventTicks)), cause) : null;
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
}
