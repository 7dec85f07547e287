using Dotflame.Decoder.NetTrace.Containers;

namespace Dotflame.Decoder.NetTrace;

/// <summary>Says how far a trace can be trusted. A warning is for a fault that could change a conclusion, and gives its size and a remedy.</summary>
internal static class TraceWarnings
{
    /// <summary>Fewer bytes, such as a line end that a transfer added, cannot hold an event.</summary>
    private const int SmallestBlockBytes = 24;
    private const double NoticeableShareOfSamples = 0.01;

    public static void AboutFile(Profile profile, EventSink events, TraceContainer container, long fileBytes)
    {
        if (!container.ReachedEndMark)
        {
            profile.Warn("cut-short", $"The trace is truncated after {profile.Description.DurationMs / 1000:N1} s ({container.Position:N0} of its {fileBytes:N0} bytes are usable); let dotnet-trace finish writing before you stop it or the program.");
        }
        else if (events.BrokeOff)
        {
            profile.Warn("cut-short", $"The recording is truncated after {profile.Description.DurationMs / 1000:N1} s, so its last moments and some names may be missing. Either the connection to the program broke, or it was killed or crashed.");
        }
        else if (fileBytes - container.Position >= SmallestBlockBytes)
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
        if (events.OwnSamples.Remedy.Length > 0)
        {
            profile.Warn("sampler-fallback", $"This recording had to use the runtime's sampler, which stops threads only at safe points, so the split between methods may be far off. {events.OwnSamples.Remedy}");
        }
        if (events.Lost.Count > 0)
        {
            profile.Warn("events-lost", samples.KernelSampleCount > 0
                ? $"{events.Lost.Count:N0} events were lost while recording, and the time of lost samples is missing; record fewer processes or providers."
                : $"{events.Lost.Count:N0} events were lost while recording, {(samples.RuntimeSampleCount > 0 ? "and the time of lost samples falls on the sample before them" : "so counts and totals may be too low")}; record fewer kinds of events, or with a larger --buffersize if the program has the memory for it.");
        }
        if (samples.OutOfOrderCount > NoticeableShareOfSamples * samples.RuntimeSampleCount)
        {
            profile.Warn("events-repaired", $"{samples.OutOfOrderCount:N0} samples were dated before their predecessors and were moved up to them; record again if times look wrong.");
        }
        if (samples.CpuSampleCount > 0 && header.SamplingPeriodNs == 0)
        {
            profile.Warn("period-assumed", $"The trace does not state its sampling period, so {samples.CpuSampleCount:N0} CPU samples are taken as {SampleCollector.UsualPeriodMs} ms each; rely on shares, or record with dotnet-trace collect-linux, which states it.");
        }
        // With both CPU samples and context switches, the kernel has told all that the runtime could.
        if (samples.KernelSampleCount > 0 && samples.RuntimeSampleCount > 0 && (samples.CpuSampleCount == 0 || samples.CpuSampleCount == samples.KernelSampleCount))
        {
            profile.Warn("samples-ignored", $"{samples.RuntimeSampleCount:N0} samples of the runtime's sampler were left out, in favour of the kernel's, which show only {(samples.CpuSampleCount > 0 ? "running" : "waiting")} threads; record with one sampler only.");
        }
        if (profile.Time.Length == 0)
        {
            profile.Warn("no-samples", NativeAot.Wrote(events, header)
                ? "The trace has no samples, so it does not show where time goes; for that, record a build without PublishAot."
                : "The trace has no samples, so it does not show where time goes; for that, use dotflame record, or add Microsoft-DotNETCore-SampleProfiler to dotnet-trace's --providers.");
        }
    }

    public static void AboutNames(Profile profile, EventSink events, TraceHeader header, int unnamedAddresses)
    {
        if (NativeAot.Wrote(events, header) && (events.Stacks.FrameCount > 0 || profile.OtherMetrics.Count > 0))
        {
            profile.Warn("native-aot", "This is a NativeAOT program, and that kind of program writes no method names into a trace; record a build without PublishAot, or use a native profiler such as perf, which reads the program's symbols.");
            return;
        }
        // Without its assembly, a method cannot be told from the framework's.
        if (unnamedAddresses == 0 && !profile.Functions.All.Any(function => function is { Kind: FunctionKind.Method, Module: "" }))
        {
            return;
        }
        string size = unnamedAddresses > 0 ? $"{unnamedAddresses:N0} of {events.Stacks.FrameCount:N0} sampled code addresses have no name" : "some methods have no assembly";
        if (events.Samples.KernelSampleCount > 0)
        {
            if (!events.Symbols.HasSymbols && unnamedAddresses > 0)
            {
                profile.Warn("no-symbols", $"The trace has no symbols, and {size}; record again as root, and let the recorder finish.");
            }
        }
        else if (!events.HasRundown && !(events.BrokeOff && events.OwnSamples.Sampler is not null))
        {
            string remedy = profile.Warnings.Exists(warning => warning.Code == "cut-short")
                ? "the runtime writes it last, so let the recording finish before the program is killed"
                : "stop the recording before the program ends, and leave dotnet-trace's --rundown on";
            profile.Warn("no-rundown", $"The trace has no rundown, so only methods compiled while recording have names ({size}); {remedy}.");
        }
        else if (!events.RundownIsComplete && !events.BrokeOff)
        {
            profile.Warn("rundown-incomplete", $"The trace's rundown stops early, so methods and assemblies may lack names ({size}); let dotnet-trace finish, and record with a larger --buffersize.");
        }
    }

    public static void AboutCounters(Profile profile, EventSink events)
    {
        Events.Counters[] counters = [.. events.Processes.All.Select(process => process.Reports?.Counters).OfType<Events.Counters>()];
        if (counters.Sum(each => each.UnreadableCount) is > 0 and long count)
        {
            profile.Warn("counters-ignored", $"{count:N0} counter values were left out, because the trace does not describe their fields in a known way; record on a newer runtime, or update dotflame.");
        }
        if (counters.Any(each => each.WereRefused))
        {
            profile.Warn("counters-refused", "Another tool was reading the program's meters with other settings, so the recording may lack some that it asked for.");
        }
        if (counters.Any(each => each.ReachedLimit))
        {
            profile.Warn("counters-limited", "The program had more series or histograms than the recording allowed, so some are missing and sums over them are too low; record fewer meters.");
        }
    }

    public static void Warn(this Profile profile, string code, string message) => profile.Warnings.Add(new Warning(code, message));
}
