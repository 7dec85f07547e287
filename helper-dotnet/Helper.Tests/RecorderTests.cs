using System.Diagnostics;
using System.Text.Json.Nodes;
using Dotflame.Decoder.Capture;
using Dotflame.Decoder.Model;
using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Etlx;

namespace Dotflame.Decoder.Tests;

/// <summary>PerfView and dotnet-trace read a recording through TraceEvent.</summary>
public sealed class RecorderTests
{
    [Theory]
    [InlineData(false, "runtime")]
    [InlineData(true, "runtime")]
    [InlineData(false, "auto")]
    [InlineData(true, "auto")]
    public async Task TraceEventReadsClocksAndSamplesInOrderAndLosesNothing(bool isKilled, string sampler)
    {
        using var temp = new TempFolder();
        string file = temp.PathOf("out.nettrace");
        using Process program = Dotnet.Start([Dotnet.Built("Workload.dll"), "hot-loop", "--seconds", "170"]);
        try
        {
            await Until(() => DiagnosticsClient.GetPublishedProcesses().Contains(program.Id));
            JsonNode order = JsonNode.Parse("""
                { "overwrite": false, "bufferMb": 64, "isLaunched": false, "providers": [
                  { "name": "Microsoft-Windows-DotNETRuntime", "level": 4, "keywords": "9" }] }
                """)!;
            (order["pid"], order["draft"], order["file"], order["sampler"]) = (program.Id, file, file, sampler);
            var stop = new TaskCompletionSource();
            var started = new TaskCompletionSource();
            Task recording = TraceSession.RecordAsync(RecordRequest.From(order), started.SetResult, stop.Task);
            await await Task.WhenAny(started.Task, recording);
            var sizes = new HashSet<long>();
            await Until(() => sizes.Add(new FileInfo(file).Length) && sizes.Count > 10);
            (isKilled ? program.Kill : (Action)stop.SetResult)();
            await recording;
        }
        finally
        {
            program.Kill();
        }

        using var source = new EventPipeEventSource(file);
        var times = new List<double>();
        var readings = new List<double>();
        var names = new List<string>();
        double threadsMs = 0;
        source.AllEvents += each => times.Add(each.TimeStampRelativeMSec);
        source.Dynamic.AddCallbackForProviderEvent("Dotflame-Recorder", "ProcessClock", each => readings.Add(each.TimeStampRelativeMSec));
        source.Dynamic.AddCallbackForProviderEvent("Dotflame-Recorder", "ThreadClock", each => threadsMs += (long)each.PayloadByName("ProcessorNs") / 1e6);
        source.Dynamic.AddCallbackForProviderEvent("Dotflame-Recorder", "ThreadName", each => names.Add((string)each.PayloadByName("Name")));
        source.Process();
        Assert.Equal(0, source.EventsLost);
        Assert.Equal(times.Order(), times);
        Assert.Contains(names, name => name.StartsWith(".NET"));

        using var log = new TraceLog(TraceLog.CreateFromEventPipeDataFile(file));
        var sampled = new HashSet<string>();
        foreach (TraceEvent sample in log.Events.Where(each => each.EventName == "Thread/Sample"))
        {
            for (TraceCallStack? frame = sample.CallStack(); frame is not null; frame = frame.Caller)
            {
                sampled.Add(frame.CodeAddress.FullMethodName);
            }
        }
        Assert.Contains(sampled, name => name.StartsWith("Workload.Scenarios.HotLoop.Checksum"));

        Profile profile = SnapshotDecoder.Decode(file, _ => { });
        Assert.Equal(isKilled ? ["cut-short"] : [], profile.Warnings.Select(warning => warning.Code).Except(["sampler-fallback"]));
        Assert.Equal(readings, profile.Clocks!.TimeMs, (one, other) => Math.Abs(one - other) < 0.001);
        Assert.Equal(threadsMs, profile.Clocks.CpuMs.Sum(), 0.001);
        Assert.True(threadsMs > 0);
    }

    /// <summary>The runtime's sampler fills the runtime's own blocks, and the other one the added events.</summary>
    [Theory]
    [InlineData("runtime")]
    [InlineData("auto")]
    public async Task AnArmedRecordingKeepsToItsBytesAndTraceEventReadsWhatIsLeft(string sampler)
    {
        using var temp = new TempFolder();
        string file = temp.PathOf("out.nettrace");
        using Process program = Dotnet.Start([Dotnet.Built("Workload.dll"), "hot-loop", "--seconds", "170"]);
        DateTime armedAt;
        try
        {
            await Until(() => DiagnosticsClient.GetPublishedProcesses().Contains(program.Id));
            JsonNode order = JsonNode.Parse("""
                { "overwrite": false, "bufferMb": 64, "isLaunched": false, "redacts": true, "kept": { "ms": 600000, "bytes": 100000 }, "providers": [
                  { "name": "Microsoft-Windows-DotNETRuntime", "level": 4, "keywords": "9" }] }
                """)!;
            (order["pid"], order["draft"], order["file"], order["sampler"]) = (program.Id, file, file, sampler);
            RecordRequest request = RecordRequest.From(order);
            var stop = new TaskCompletionSource();
            var started = new TaskCompletionSource();
            Task recording = TraceSession.RecordAsync(request, started.SetResult, stop.Task);
            await await Task.WhenAny(started.Task, recording);
            (armedAt, TimeSpan used) = (DateTime.UtcNow, program.TotalProcessorTime);
            await Until(() => Process.GetProcessById(program.Id).TotalProcessorTime > used + TimeSpan.FromSeconds(4));
            Assert.Equal(0, new FileInfo(file).Length);
            request.Trigger.Fire("a test");
            var sizes = new HashSet<long>();
            await Until(() => sizes.Add(new FileInfo(file).Length) && sizes.Count > 5);
            stop.SetResult();
            await recording;
        }
        finally
        {
            program.Kill();
        }

        using var source = new EventPipeEventSource(file);
        var times = new List<double>();
        var causes = new List<string>();
        source.AllEvents += each => times.Add(each.TimeStampRelativeMSec);
        source.Dynamic.AddCallbackForProviderEvent("Dotflame-Recorder", "Mark", each => causes.Add((string)each.PayloadByName("Cause")));
        source.Process();
        Assert.Equal(0, source.EventsLost);
        Assert.Equal(times.Order(), times);
        Assert.True(times[0] > 0);
        Assert.Equal(["a test"], causes);

        using var log = new TraceLog(TraceLog.CreateFromEventPipeDataFile(file));
        Assert.Contains(log.CodeAddresses.Methods, method => method.FullMethodName.StartsWith("Workload.Scenarios.HotLoop.Checksum"));
        Profile profile = SnapshotDecoder.Decode(file, _ => { });
        Assert.Empty(profile.Warnings.Select(warning => warning.Code).Except(["sampler-fallback"]));
        Assert.True(profile.Description.StartedAt > armedAt);
    }

    private static async Task Until(Func<bool> holds)
    {
        using var patience = new CancellationTokenSource(TimeSpan.FromMinutes(2));
        while (!holds())
        {
            await Task.Delay(100, patience.Token);
        }
    }
}
