using System.Text.Json.Nodes;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;

namespace Dotflame.Decoder.Tests;

/// <summary>Looks for the planted causes in recordings of the scenarios.</summary>
public sealed class ScenarioTests : IDisposable
{
    private readonly TempFolder temp = new();

    public void Dispose() => temp.Dispose();

    [Theory]
    [InlineData("allocations-no-samples", "allocations", "AllocationStorm.BuildLabels", "System.Char[]")]
    [InlineData("allocations-randomized", "allocations", "AllocationStorm.BuildLabels", "System.Char[]")]
    [InlineData("exceptions", "exceptions", "ExceptionStorm.ParseQuantity", "System.FormatException")]
    [InlineData("lock", "contention", "ContendedLock.UpdateLedger", null)]
    [InlineData("sync-over-async-waits", "wait", "SyncOverAsync.LoadPrice", null)]
    public void TheHeaviestStackHoldsThePlantedMethod(string recording, string metric, string method, string? type)
    {
        var decoded = Decoded.From(Recording.Committed(temp, recording));
        Frame[] heaviest = decoded.Events(metric).Where(row => row.Stack.Any(frame => frame.Module == "Workload"))
            .GroupBy(row => row.StackText).MaxBy(rows => rows.Sum(row => row.Weight))!.First().Stack;
        Assert.Contains(heaviest, frame => frame.Name == "Workload.Scenarios." + method);
        Assert.Equal(type, heaviest[^1].Kind == 3 ? heaviest[^1].Name : null);
        Assert.Equal("100", decoded.Describe("stackCap"));
    }

    [Fact]
    public void GcsPausesBytesAndCountersAgreeWithTraceEvent()
    {
        string trace = Recording.Committed(temp, "allocations");
        var reasons = new List<string>();
        var askedMs = new List<double>();
        var restartedMs = new List<double>();
        var counters = new List<(string Name, double Value)>();
        var heap = new List<(double Bytes, int Generation)>();
        double bytes = 0;
        using (var source = new EventPipeEventSource(trace))
        {
            int generation = -1;
            var samplerThreads = new HashSet<int>();
            source.Clr.GCStart += gc => reasons.Add($"{gc.Depth} {gc.Reason}");
            source.Clr.GCHeapStats += stats => heap.Add((stats.TotalHeapSize, generation));
            source.Clr.GCStop += gc => generation = gc.Depth;
            source.Clr.GCAllocationTick += tick => bytes += tick.AllocationAmount64;
            source.Clr.GCSuspendEEStart += suspension =>
            {
                if (suspension.Reason is GCSuspendEEReason.SuspendForGC or GCSuspendEEReason.SuspendForGCPrep)
                {
                    askedMs.Add(suspension.TimeStampRelativeMSec);
                }
                else
                {
                    samplerThreads.Add(suspension.ThreadID);
                }
            };
            source.Clr.GCRestartEEStop += restart => restartedMs.AddRange(samplerThreads.Remove(restart.ThreadID) ? [] : [restart.TimeStampRelativeMSec]);
            source.Dynamic.All += report =>
            {
                if (report.EventName == "EventCounters")
                {
                    var fields = (IDictionary<string, object>)((IDictionary<string, object>)report.PayloadValue(0))["Payload"];
                    counters.Add(((string)fields["Name"], (double)fields[(string)fields["CounterType"] == "Sum" ? "Increment" : "Mean"]));
                }
            };
            source.Process();
        }

        var decoded = Decoded.From(trace);
        Assert.NotEmpty(reasons);
        Assert.Equal(reasons, decoded.Runtime("gcs").Select(gc => $"{gc["generation"]} {gc["reason"]}"));
        Assert.Equal(bytes, decoded.Events("allocations").Sum(row => row.Weight));
        Assert.NotEmpty(heap);
        Assert.Equal(heap, decoded.Runtime("heap").Select(size => ((double)size["bytes"]!, (int)size["generation"]!)));
        JsonNode[] pauses = decoded.Runtime("pauses");
        Assert.Equal(restartedMs.Count, pauses.Length);
        Assert.All(pauses, (pause, i) =>
        {
            Assert.InRange((double)pause["startMs"]!, askedMs[i] - 0.001, restartedMs[i] + 0.001);
            Assert.Equal(restartedMs[i], (double)pause["startMs"]! + (double)pause["durationMs"]!, 0.001);
        });
        Assert.NotEmpty(counters);
        Assert.Equal(
            counters.Where(counter => double.IsFinite(counter.Value)).Order(),
            decoded.Runtime("counters").SelectMany(series => series["values"]!.AsArray().Select(value => ((string)series["name"]!, (double)value!))).Order());
    }

    [Fact]
    public void TheHotLoopIsCompiledAndSampled()
    {
        var decoded = Decoded.From(Recording.Committed(temp, "hot-loop-jit"));
        foreach (string name in new[] { "Checksum", "Compress", "Format" }.Select(method => "Workload.Scenarios.HotLoop." + method))
        {
            JsonNode compilation = Assert.Single(decoded.Runtime("jit"), entry => (string?)entry["name"] == name);
            Assert.Equal(("Workload", false), ((string)compilation["module"]!, (bool)compilation["isBackground"]!));
            Assert.True((double)compilation["durationMs"]! > 0);
            Assert.Contains(decoded.Rows, row => row.Stack.LastOrDefault()?.Name == name);
        }
    }
}
