namespace Dotflame.Decoder.NetTrace;

/// <summary>Recognises the trace of a NativeAOT program, whose runtime knows no method's name and does not say what it is.</summary>
internal static class NativeAot
{
    /// <summary>What its EventPipe writes in place of the number of processors, except on Windows.</summary>
    private const uint PlaceholderCoreCount = 0xFFFF;

    /// <summary>Its rundown, where it has one, lists the executable and nothing else. Other runtimes name themselves and many assemblies.</summary>
    public static bool Wrote(EventSink events, TraceHeader header) =>
        events.Samples.KernelSampleCount == 0 && (header.CoreCount == PlaceholderCoreCount
            || (events.RundownIsComplete && events.Lost.Count == 0 && events.Processes.All.Any(process => process is { Runtime: null, Methods.HasOneModuleAndNoMethods: true })));
}
