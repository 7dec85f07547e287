using Dotflame.Decoder.NetTrace.Containers;

namespace Dotflame.Decoder.NetTrace;

/// <summary>Says how far a trace can be trusted. Each warning gives the size of the fault and a remedy.</summary>
internal static class TraceWarnings
{
    public static void AboutFile(Profile profile, EventSink events, TraceContainer container, long fileBytes)
    {
        if (!container.ReachedEndMark)
        {
            profile.Warn("cut-short", $"The trace is truncated after {profile.Description.DurationMs / 1000:N1} s ({container.Position:N0} of its {fileBytes:N0} bytes are usable); let dotnet-trace finish writing before you stop it or the program.");
        }
        else if (events.BrokeOff)
        {
            profile.Warn("cut-short", $"The recording is truncated after {profile.Description.DurationMs / 1000:N1} s, because the program was killed or crashed, so its last moments and some names may be missing; stop the recording first, or let the program end by itself.");
        }
        else if (container.Position < fileBytes)
        {
            profile.Warn("trailing-data", $"{fileBytes - container.Position:N0} bytes after the trace's end mark were ignored; if the profile looks short, copy the file again.");
        }
        if (container.UnknownBlockBytes > 0)
        {
            profile.Warn("unknown-blocks", $"{container.UnknownBlockBytes:N0} bytes in blocks of an unknown kind were skipped; if the profile looks short, update dotflame or copy the file again.");
        }
    }

    public static void AboutSamples(Profile profile, EventSink events, TraceHeader header)
    {
        SampleCollector samples = events.Samples;
        if (events.Lost.Count > 0)
        {
            profile.Warn("events-lost", samples.KernelSampleCount > 0
                ? $"{events.Lost.Count:N0} events were lost while recording, and the time of lost samples is missing; record fewer processes or providers."
                : $"{events.Lost.Count:N0} events were lost while recording, and the time of lost samples falls on the sample before them; record with a larger --buffersize or fewer providers.");
        }
        if (samples.OutOfOrderCount > 0)
        {
            profile.Warn("events-repaired", $"{samples.OutOfOrderCount:N0} samples were dated before their predecessors and were moved up to them; record again if times look wrong.");
        }
        if (samples.CpuSampleCount > 0 && header.SamplingPeriodNs == 0)
        {
            profile.Warn("period-assumed", $"The trace does not state its sampling period, so {samples.CpuSampleCount:N0} CPU samples are taken as {SampleCollector.UsualPeriodMs} ms each; rely on shares, or record with dotnet-trace collect-linux, which states it.");
        }
        if (samples.KernelSampleCount > 0 && samples.RuntimeSampleCount > 0)
        {
            profile.Warn("samples-ignored", $"{samples.RuntimeSampleCount:N0} samples of the runtime's sampler were left out, because the kernel's samples cover the same time; record with one sampler only.");
        }
        if (profile.Time.Length == 0)
        {
            profile.Warn("no-samples", "The trace has no samples; record with dotnet-trace collect and its default profile, or add Microsoft-DotNETCore-SampleProfiler to --providers.");
        }
    }

    public static void AboutNames(Profile profile, EventSink events, int unnamedAddresses)
    {
        if (profile.Time.Length == 0 && events.Stacks.FrameCount == 0)
        {
            return;
        }
        string size = $"{unnamedAddresses:N0} of {events.Stacks.FrameCount:N0} sampled code addresses have no name";
        if (events.Samples.KernelSampleCount > 0)
        {
            if (!events.Symbols.HasSymbols && unnamedAddresses > 0)
            {
                profile.Warn("no-symbols", $"The trace has no symbols, and {size}; record again as root, and let the recorder finish.");
            }
        }
        else if (!events.HasRundown)
        {
            profile.Warn("no-rundown", $"The trace has no rundown, so only methods compiled while recording have names ({size}); stop the recording before the program is killed, and leave --rundown on.");
        }
        else if (!events.RundownIsComplete && !events.BrokeOff)
        {
            profile.Warn("rundown-incomplete", $"The trace's rundown stops early, so methods and assemblies may lack names ({size}); let dotnet-trace finish, and record with a larger --buffersize.");
        }
    }

    public static void AboutCounters(Profile profile, EventSink events)
    {
        if (events.Runtime.Counters.UnreadableCount is > 0 and long count)
        {
            profile.Warn("counters-ignored", $"{count:N0} counter values were left out, because the trace does not describe their fields in a known way; record on a newer runtime, or update dotflame.");
        }
    }

    private static void Warn(this Profile profile, string code, string message) => profile.Warnings.Add(new Warning(code, message));
}
