using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Etw;

/// <summary>Decodes a Windows trace (.etl) on any system.</summary>
internal static class EtwReader
{
    public const string Format = "etl";
    private const int UsualInterval = 10_000;
    private const double NoticeableShare = 0.1;

    /// <summary>There is no signature, but the first buffer begins with the kernel's header event.</summary>
    public static bool Recognises(ReadOnlySpan<byte> head) => head.Length >= 80 && head[EtwBuffers.HeaderBytes..80] is [_, 0, 1 or 2, 0xC0, _, _, 0, 0];

    public static Profile Read(InputFile file, Action<double> progress)
    {
        var buffers = new EtwBuffers(file, () => progress(0));
        var header = LogHeader.Read(new EtwEvent(buffers.ReadFirst()));
        var profile = new Profile(Format);
        profile.Time.HasTimes = true;
        var sink = new EventSink(profile, header.Trace);
        var collector = new EtwCollector(sink, header.KernelStart);
        buffers.Merge(collector.Add, done => progress(0.6 * done));
        collector.Log.Replay(sink, collector.Threads, collector.Interval > 0 ? collector.Interval : UsualInterval, done => progress(0.6 + 0.3 * done));
        foreach (TraceProcess process in sink.Processes.All.Where(process => process.IsDotNet && !process.Methods.HasMethods))
        {
            process.Warnings.Add(new("no-rundown", "The trace names no method of this .NET process; record with PerfView's .NET events and let its rundown finish, or add WPR's DotNET profile."));
        }
        TraceProfile.Complete(profile, sink, collector.Log.Payloads, done => progress(0.9 + 0.1 * done));
        profile.Description.Os = "Windows";
        LeaveModulesInWaits(profile, sink.Images);
        WarnOfFile(profile, buffers, collector, file.Length);
        if (!profile.Warnings.Exists(warning => warning.Code == "stacks-lost"))
        {
            WarnOfBrokenStacks(profile, sink);
        }
        return profile;
    }

    private static void LeaveModulesInWaits(Profile profile, ImageMap images)
    {
        MetricRows time = profile.Time;
        int[] methods = images.LeaveModules(profile.Tree, [.. time.Node]);
        for (int row = 0; row < time.Length; row++)
        {
            time.Node[row] = time.SampleType[row] == SampleCollector.OnCpuType ? time.Node[row] : methods[row];
        }
    }

    /// <summary>Every thread starts in ntdll. Windows keeps 192 frames, and before Windows 8 it cannot walk 64-bit JIT code.</summary>
    private static void WarnOfBrokenStacks(Profile profile, EventSink sink)
    {
        (CallTree tree, MetricRows time) = (profile.Tree, profile.Time);
        var isWhole = new bool[tree.Count];
        for (int node = 1; node < tree.Count; node++)
        {
            isWhole[node] = tree.Parent(node) > 0 ? isWhole[tree.Parent(node)] : profile.Functions.All[tree.Frame(node)].Name == "[ntdll]";
        }
        var sums = new Dictionary<TraceProcess, (double All, double Broken)>();
        for (int row = 0; row < time.Length; row++)
        {
            TraceProcess process = sink.Processes.Listed[time.Thread[row]].Process;
            if (process.IsDotNet && time.SampleType[row] == SampleCollector.OnCpuType)
            {
                (double all, double broken) = sums.GetValueOrDefault(process);
                sums[process] = (all + time.Weight[row], broken + (isWhole[time.Node[row]] ? 0 : time.Weight[row]));
            }
        }
        foreach ((TraceProcess process, (double all, double broken)) in sums.Where(each => each.Value.Broken > NoticeableShare * each.Value.All))
        {
            (profile.Processes.Count > 0 ? process.Warnings : profile.Warnings).Add(new("stacks-broken",
                $"{100 * broken / all:N0}% of the processor time has stacks that do not reach their thread's start, so outer callers are undercounted; read the graph bottom-up, from the frames that those stacks kept."));
        }
    }

    private static void WarnOfFile(Profile profile, EtwBuffers buffers, EtwCollector collector, long fileBytes)
    {
        if (buffers.IsTruncated || buffers.Count < collector.BuffersWritten)
        {
            profile.Warn("cut-short", $"The trace is truncated ({buffers.UsableBytes:N0} of its {fileBytes:N0} bytes are usable), and names and stacks are written last; copy it again.");
        }
        if (collector.LostCount > 0)
        {
            profile.Warn("events-lost", $"{collector.LostCount:N0} events or buffers were lost while recording, so time and stacks are missing; record with larger buffers, such as PerfView's /BufferSizeMB:1024.");
        }
        if (collector is { SampleCount: > 0, Interval: 0 })
        {
            profile.Warn("period-assumed", $"The trace does not state its sampling period, so {collector.SampleCount:N0} CPU samples are taken as 1 ms each; rely on shares.");
        }
        if (collector.Log.HasStaleKeys())
        {
            profile.Warn("stacks-lost", "The trace has lost the definitions of its stacks, as when it was filtered, so most samples have only their innermost frame and waits have none; open the original trace, or record again.");
        }
        if (collector.HasCompactSwitches)
        {
            profile.Warn("switches-ignored", "The trace has compact context switches, which have no stacks and are not read, so it shows no blocked time; record with PerfView's /ThreadTime.");
        }
        if (collector.SampleCount == 0)
        {
            profile.Warn("no-samples", "The trace has no CPU samples, so it does not show where time goes; record with CPU sampling, or if a .kernel.etl lies beside this file, zip the two together.");
        }
    }
}
