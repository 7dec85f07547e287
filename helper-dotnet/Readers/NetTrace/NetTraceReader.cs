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
    public static Profile Read(InputFile file, Action<double> progress, int? payloadTextBytes = null, long mostBytes = long.MaxValue)
    {
        TraceContainer container = TraceContainer.Open(file);
        TraceHeader header = container.Header;
        var profile = new Profile(header.Format);
        profile.Time.HasTimes = true;
        var events = new EventSink(profile, header);
        events.Types.Listing = payloadTextBytes is int limit ? new EventListing(header, container is Version6Container, limit) : null;
        while (container.Position < mostBytes && container.ReadBlock(events))
        {
            progress(BlocksShare * container.Position / file.Length);
        }

        (int[] functionNodeOf, int unnamedAddresses) = TraceProfile.Complete(profile, events, file, done => progress(BlocksShare + (1 - BlocksShare) * done));
        events.Clocks.AddTo(profile, events.LastEventTicks);
        profile.Description.StackCap = events.Samples.KernelSampleCount == 0 ? RuntimeStackCap : null;
        TraceWarnings.AboutFile(profile, events, container, file.Length);
        TraceWarnings.AboutSamples(profile, events, header);
        TraceWarnings.AboutNames(profile, events, header, unnamedAddresses);
        TraceWarnings.AboutCounters(profile, events);
        TraceHeap.AddTo(profile, events, file, () => progress(0.99));
        events.Types.Listing?.AddTo(profile, functionNodeOf, events.Processes, () => progress(0.99));
        return profile;
    }
}
