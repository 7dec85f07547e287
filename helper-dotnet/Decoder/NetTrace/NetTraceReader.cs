using Dotflame.Decoder.NetTrace.Containers;
using Dotflame.Decoder.NetTrace.Heap;
using Dotflame.Decoder.NetTrace.Listing;

namespace Dotflame.Decoder.NetTrace;

/// <summary>Decodes a .nettrace or .netperf file in one pass.</summary>
internal static class NetTraceReader
{
    private const int RuntimeStackCap = 100;
    private const double BlocksShare = 0.85;

    /// <summary>With a limit for the text of their payloads, it also lists every event.</summary>
    public static Profile Read(InputFile file, Action<double> progress, int? payloadTextBytes = null)
    {
        TraceContainer container = TraceContainer.Open(file);
        TraceHeader header = container.Header;
        var profile = new Profile(header.Format);
        profile.Time.HasTimes = true;
        var events = new EventSink(profile, header);
        events.Types.Listing = payloadTextBytes is int limit ? new EventListing(header, container is Version6Container, limit) : null;
        while (container.ReadBlock(events))
        {
            progress(BlocksShare * container.Position / file.Length);
        }

        var naming = new Naming(file, profile, events.Stacks.FrameCount, () => progress(BlocksShare));
        int unnamedAddresses = NameFrames(events, naming);
        int[] functionNodeOf = FoldTree(events.Stacks.Tree, naming.FunctionOfFrame, profile, done => progress(BlocksShare + (1 - BlocksShare) * done));
        naming.LineFrames.Build(profile, events.Stacks.Tree, functionNodeOf);
        events.Samples.MoveToFunctionNodes(functionNodeOf);
        events.StackEvents.AddTo(profile, functionNodeOf, naming.LineFrames, events.Processes, events.LastEventTicks);
        naming.LineFrames.AddTo(profile);
        profile.Sources.AddTo(profile);
        events.Spans.AddTo(profile, functionNodeOf, events.Processes, events.LastEventTicks, events.Lost.Count);
        events.Tasks.AddTo(profile, functionNodeOf, naming.LineFrames.OfNode, events);
        profile.Runtime = events.Runtime.Finish() with { ExceptionMessages = events.StackEvents.Exceptions.Messages };
        profile.Measured = events.Measured.Finish();

        Description description = profile.Description;
        events.Processes.Describe(profile, header.ProcessId);
        events.Clocks.AddTo(profile, events.LastEventTicks);
        description.PayloadType = profile.Time.Length > 0 ? "sampling" : "events";
        description.StartedAt = header.StartedAt;
        description.CoreCount = header.CoreCount;
        description.DurationMs = header.MsBetween(header.StartTicks, events.LastEventTicks);
        description.StackCap = events.Samples.KernelSampleCount == 0 ? RuntimeStackCap : null;
        TraceWarnings.AboutFile(profile, events, container, file.Length);
        TraceWarnings.AboutSamples(profile, events, header);
        TraceWarnings.AboutNames(profile, events, header, unnamedAddresses);
        TraceWarnings.AboutCounters(profile, events);
        TraceHeap.AddTo(profile, events, file, () => progress(0.99));
        events.Types.Listing?.AddTo(profile, functionNodeOf, events.Processes, () => progress(0.99));
        return profile;
    }

    /// <summary>Returns the number of addresses that stay without a name.</summary>
    private static int NameFrames(EventSink events, Naming naming)
    {
        foreach (TraceProcess process in events.Processes.All)
        {
            SortedAddresses addresses = process.Addresses.Sort();
            process.Methods.Resolve(addresses, naming);
            events.Symbols.Resolve(process, addresses, naming);
        }
        return naming.Finish();
    }

    /// <summary>Folds the tree of addresses into the tree of functions, and returns where each node went.</summary>
    private static int[] FoldTree(CallTree addresses, int[] functionOfFrame, Profile profile, Action<double> progress)
    {
        var functionNodeOf = new int[addresses.Count];
        for (int node = 1; node < functionNodeOf.Length; node++)
        {
            int frame = addresses.Frame(node);
            int function = frame == StackTable.OffCpuFrame ? profile.Functions.Special("[off CPU]") : functionOfFrame[frame];
            functionNodeOf[node] = profile.Tree.Child(functionNodeOf[addresses.Parent(node)], function);
            if ((node & 0xFFFF) == 0)
            {
                progress((double)node / functionNodeOf.Length);
            }
        }
        return functionNodeOf;
    }
}
