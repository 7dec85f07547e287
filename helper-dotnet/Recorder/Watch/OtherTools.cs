using System.Text.Json.Nodes;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.Dumps;
using Dotflame.Decoder.Protocol;
using Dotflame.Decoder.Stacks;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Watch;

/// <summary>
/// The `tools` command: what other monitoring tools have turned on in a process. The runtime tells nobody, and asking it for
/// events would already disturb them, so this reads a few fields of its memory. The process is not paused.
/// </summary>
internal static class OtherTools
{
    private const int MostReadings = 6;

    public static int Run(int pid)
    {
        Capture.MemoryRoom.VolunteerForKill();
        var status = new StatusLines(Console.OpenStandardOutput());
        try
        {
            using DataTarget live = DataTarget.AttachToProcess(pid, suspend: false, TrustedRuntimes.Options);
            DataTarget target = OperatingSystem.IsLinux() ? new DataTarget(new CapturedReader(live.DataReader), TrustedRuntimes.Options) : live;
            using ClrRuntime runtime = DebuggingLibrary.Of(target, pid).Open(target);
            JsonObject? before = null;
            // A collection may move the objects meanwhile, so two readings must agree.
            for (int left = MostReadings; left > 0; left--, runtime.FlushCachedData())
            {
                JsonObject? tools = TryRead(runtime);
                if (tools is not null && JsonNode.DeepEquals(tools, before))
                {
                    status.Send(new JsonObject { ["tools"] = tools });
                    return 0;
                }
                before = tools;
            }
        }
        catch (Exception)
        {
            // The caller then goes by the guess.
        }
        return 1;
    }

    /// <summary>Linux tells this much to anybody. A runtime has a thread for its port and one for each session, dotflame's watches among them, but for the idle ones.</summary>
    public static int Guess(int pid, int idleWatches)
    {
        int threads = KernelFile.Folders($"/proc/{pid}/task").Count(task => KernelFile.Text($"{task}/comm") == ".NET EventPipe\n");
        int watches = KernelFile.Folders("/proc").Count(process => KernelFile.Text($"{process}/cmdline") is string line && line.Contains("dotflame-") && line.Contains($"\0watch\0{pid}\0"));
        bool isUnknown = threads > 1 + Math.Max(0, watches - idleWatches);
        string[] tracers = ["OpenTelemetry", "Microsoft.ApplicationInsights", "Datadog.Trace", "Elastic.Apm", "NewRelic.Agent.Core"];
        string maps = KernelFile.Text($"/proc/{pid}/maps") ?? "";
        var tools = new JsonObject { ["counterSeconds"] = new JsonObject(), ["isUnknown"] = isUnknown, ["usesBridge"] = isUnknown, ["hasTracer"] = tracers.Any(name => maps.Contains($"/{name}.dll\n")) };
        new StatusLines(Console.OpenStandardOutput()).Send(new JsonObject { ["tools"] = tools });
        return 0;
    }

    private static JsonObject? TryRead(ClrRuntime runtime)
    {
        try
        {
            return Read(runtime);
        }
        catch (Exception)
        {
            return null;
        }
    }

    private static JsonObject Read(ClrRuntime runtime)
    {
        // The runtime keeps static references in arrays. They are found there by their types, since ClrMD's list of a module's types can end early.
        ILookup<string?, ClrObject> statics = runtime.EnumerateHandles()
            .Where(handle => handle.HandleKind is ClrHandleKind.Pinned or ClrHandleKind.Strong && handle.Object.Type?.Name == "System.Object[]")
            .SelectMany(handle => handle.Object.EnumerateReferences()).ToLookup(each => each.Type?.Name);
        ClrObject Static(string type) => statics[type].FirstOrDefault();
        if (!statics.Contains("System.Diagnostics.Tracing.NativeRuntimeEventSource"))
        {
            throw new InvalidOperationException("The statics were not found.");
        }

        var intervals = new JsonObject();
        foreach (ClrObject group in ItemsOf(Static("System.Collections.Generic.List<System.Diagnostics.Tracing.CounterGroup>")))
        {
            intervals[group.ReadObjectField("_eventSource").ReadStringField("m_name")!.ToLowerInvariant()] = group.ReadField<int>("_pollingIntervalInMilliseconds") / 1000.0;
        }
        ClrObject bridge = Static("System.Diagnostics.DiagnosticSourceEventSource");
        ClrObject listeners = Static("System.Diagnostics.SynchronizedList<System.Diagnostics.ActivityListener>");
        ClrObject meters = Follow(Static("System.Diagnostics.Metrics.MetricsEventSource"), "_handler", "_aggregationManager");
        return new JsonObject
        {
            ["counterSeconds"] = intervals,
            ["usesBridge"] = !bridge.IsNull && bridge.ReadField<bool>("m_eventSourceEnabled"),
            // Since .NET 9 the list is an array that is replaced at each change.
            ["hasTracer"] = !listeners.IsNull && (listeners.TryReadObjectField("_volatileArray", out ClrObject array) ? array.AsArray().Length > 0 : ItemsOf(Follow(listeners, "_list")).Any()),
            ["meters"] = meters.IsNull ? null : new JsonObject
            {
                ["intervalSeconds"] = TimeSpan.FromTicks(meters.ReadField<long>("<CollectionPeriod>k__BackingField")).TotalSeconds,
                ["mostHistograms"] = meters.ReadField<int>("<MaxHistograms>k__BackingField"),
                ["mostSeries"] = meters.ReadField<int>("<MaxTimeSeries>k__BackingField"),
            },
        };
    }

    private static ClrObject Follow(ClrObject start, params string[] fields) => fields.Aggregate(start, (each, field) => each.IsNull ? each : each.ReadObjectField(field));

    private static IEnumerable<ClrObject> ItemsOf(ClrObject list) => list.IsNull ? [] : list.ReadObjectField("_items").EnumerateReferences();
}
