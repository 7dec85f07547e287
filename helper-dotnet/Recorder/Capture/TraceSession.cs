using System.Diagnostics;
using System.Diagnostics.Tracing;
using System.Text.Json.Nodes;
using Dotflame.Decoder.Capture.Before;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.Capture.Memory;
using Dotflame.Decoder.Capture.Sampling;
using Dotflame.Decoder.Capture.Slicing;
using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.Reach;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture;

/// <summary>A trace is not whole if it broke off and had to be mended. One with a remedy had to use the runtime's sampler.</summary>
internal sealed record RecordedTrace(bool IsWhole, bool HasClocks, string? Remedy = null, long ProcessorNs = 0, string? Note = null);

/// <summary>Records one process to a file: its EventPipe session, its clocks, its samples, and what names its methods.</summary>
internal static class TraceSession
{
    private const string RuntimeSampler = "runtime";

    /// <summary>A recording may be armed for hours, so its sampler and its readings of memory run this many times as seldom.</summary>
    private const int ArmedSparing = 2;

    /// <summary>Null, and no file, if it was stopped while armed.</summary>
    public static async Task<RecordedTrace?> RecordAsync(RecordRequest request, Action started, Task stop, Action<JsonObject>? report = null)
    {
        await using DiagnosticsClientConnector? connector = request.Port is null ? null : await DiagnosticPorts.ConnectAsync(request.Port, stop);
        DiagnosticsClient client = connector?.Instance ?? DiagnosticPorts.ClientOf(request.Pid);
        Children? children = request is { Port: null, Kept: null } ? new Children(request.Pid, stop) : null;
        if (!request.IsLaunched)
        {
            MemoryRoom.VolunteerForKill();
        }
        // The other sessions together take less than the recording's own.
        request = request with { BufferMb = Math.Max(1, MemoryRoom.FitBuffer(request.Pid, 2 * Math.Min(request.BufferMb, int.MaxValue / 2), request.IsLaunched) / 2) };
        // The recorder may share the program's limit of memory, to which the buffer has been fitted.
        Ring? ring = request.Kept is (long keptMs, long keptBytes) ? new Ring(request.Trigger, keptMs, Math.Min(keptBytes, (long)request.BufferMb << 19)) : null;
        string earlyRundown = request.Draft + ".rundown";
        try
        {
            // Started before the early rundown, so that no method falls between the two.
            await using CodeSession code = await CodeSession.StartAsync(client, request);
            // A runtime that waits at its start crashes on being resumed if one session was stopped and another started.
            bool hasEarlyRundown = request is { WantsRundown: true, WantsEarlyRundown: true, IsLaunched: false, Port: null } && await code.RuntimeHasStartedAsync() && await TryListMethodsAsync(client, earlyRundown, request);
            // Listing compiled methods stalls the program, so it is not done twice.
            bool knowsCompiled = hasEarlyRundown && code.PassesLoadsOn;
            int sparing = ring is null ? 1 : ArmedSparing;
            using var clocks = new ClockRecorder(code.Peer ?? request.Pid, sparing);
            using var memory = new MemoryRecorder(code.Peer ?? request.Pid, clocks.Events, sparing);
            string? remedy = ChooseSampler(request, code.Peer ?? request.Pid, clocks);
            bool runtimeSamples = request.Sampler is not null && clocks.Sampler is null;
            EventPipeProvider[] providers = runtimeSamples && request.SamplerShare is null ? [.. request.Providers, SamplerSlicer.Provider] : request.Providers;

            bool hasEnded;
            long requestedAt = Stopwatch.GetTimestamp();
            (EventPipeSession session, knowsCompiled) = await StartAsync(client, providers, request, knowsCompiled);
            using (session)
            {
                await using var slicer = new Slicer(client, request, code.Peer ?? request.Pid);
                clocks.Start(measuresSpeed: ring is null);
                if (request.WantsMemory)
                {
                    memory.Start(mayUnwind: clocks.Sampler is LinuxSampler);
                }
                Task copy = CopyAsync(session, request, clocks, memory, code, slicer, ring, requestedAt, stop);
                await slicer.StartAsync(runtimeSamples ? request.SamplerShare : null);
                using var ended = new CancellationTokenSource();
                Task watch = report is null || request.StoppingEvent is null ? Task.CompletedTask : request.StoppingEvent.WatchAsync(request.Draft, report, ended.Token);
                if (request.ResumesRuntime)
                {
                    await Sessions.ResumeAsync(client);
                }
                started();
                hasEnded = await Task.WhenAny(stop, copy) == copy;
                await ended.CancelAsync();
                await Task.WhenAll(copy, watch);
            }
            if (ring is not null && request.Trigger.Fired is null)
            {
                File.Delete(request.Draft);
                return null;
            }
            if (ring is { LacksCode: true })
            {
                report?.Invoke(new JsonObject { ["warning"] = "The program compiled more code while the recording was armed than is kept, so some methods may lack names." });
            }
            bool isWhole = TraceEnding.Complete(request.Draft, hasEarlyRundown ? earlyRundown : null, knowsCompiled, code.EntryPoints, code.FreedStarts, clocks.Sampler?.NameNativeFrames(memory.NativeFrames) ?? []);
            BuildKeeper.AppendTo(request.Draft, Container.RootOf(request.Pid), isWholeRun: request.IsLaunched && ring is null && isWhole && hasEnded, clocks.Machine);
            return new RecordedTrace(isWhole, clocks.IsComplete, remedy, clocks.ProcessorNs, children?.Note());
        }
        catch (Exception error) when (error is DecodeException or PortException)
        {
            File.Delete(request.Draft);
            throw;
        }
        finally
        {
            File.Delete(earlyRundown);
        }
    }

    private static Task CopyAsync(EventPipeSession session, RecordRequest request, ClockRecorder clocks, MemoryRecorder memory, CodeSession code, Slicer slicer, Ring? ring, long requestedAt, Task stop)
    {
        TraceClock Begin(TraceHeader header)
        {
            TraceClock clock = TraceClock.Of(header, requestedAt);
            clocks.Begin(clock);
            slicer.Clock = clock;
            return clock;
        }
        // The rundown is no part of what the program does.
        async Task StopMeasuringAfter(Task moment)
        {
            await moment;
            await slicer.StopAsync();
            clocks.Stop();
            memory.Stop();
        }
        async Task Finish()
        {
            await StopMeasuringAfter(Task.CompletedTask);
            await code.StopAsync();
        }
        Task stopped = StopMeasuringAfter(stop);
        BlockRedactor? redactor = request.Redacts ? new BlockRedactor() : null;
        return Sessions.CopyAsync(session, request.Draft, stopped, (file, giveUp) => new TraceMerger(file, [clocks.Events, code.Events, slicer.Events], redactor, ring).CopyAsync(session.EventStream, Begin, Finish, giveUp));
    }

    /// <summary>Where the runtime's sampler has to stand in, returns what would allow the exact one.</summary>
    private static string? ChooseSampler(RecordRequest request, int pid, ClockRecorder clocks)
    {
        string? remedy = null;
        try
        {
            if (request.Sampler is not (null or RuntimeSampler))
            {
                // What answers there may be a router to another process.
                _ = request.Port is null ? 0 : throw new SamplerException("The exact sampler needs the process itself, and not a diagnostic port: record it with -p PID or -n NAME.");
                clocks.OpenSampler(request.Sampler, pid);
            }
        }
        catch (SamplerException refusal) when (request.Sampler == "auto")
        {
            remedy = refusal.Message;
        }
        if (request.Sampler is not null)
        {
            clocks.Events.Define(OwnEvent.Definition(RecorderEvent.Sampler));
            clocks.Events.Add(OwnEvent.Of(RecorderEvent.Sampler, clocks.Sampler?.Name ?? RuntimeSampler, remedy ?? "").At(Stopwatch.GetTimestamp(), RecorderEvent.ClockThread));
        }
        return remedy;
    }

    /// <summary>A killed process lists no methods, so a session that stops at once collects those that exist now.</summary>
    private static async Task<bool> TryListMethodsAsync(DiagnosticsClient client, string path, RecordRequest request)
    {
        try
        {
            using EventPipeSession session = await Sessions.StartAsync(client, [new("Microsoft-DotNETCore-EventPipe", EventLevel.Critical)], request.BufferMb, Sessions.FullRundown);
            // It has the program's arguments, and lies on the disk for as long as a recording is armed.
            Task Redacted(Stream file, CancellationToken giveUp) =>
                new TraceMerger(file, [new(RecorderEvent.ClockThread)], new BlockRedactor()).CopyAsync(session.EventStream, header => TraceClock.Of(header, 0), () => Task.CompletedTask, giveUp);
            await Sessions.CopyAsync(session, path, stop: Task.CompletedTask, request is { Redacts: true, Kept: not null } ? Redacted : null);
            return TraceEnding.HasEndMark(path);
        }
        catch (ServerErrorException)
        {
            // The recording itself does not depend on this.
            return false;
        }
    }

    /// <summary>Since .NET 9 a rundown can be limited.</summary>
    private static async Task<(EventPipeSession Session, bool IsLimited)> StartAsync(DiagnosticsClient client, EventPipeProvider[] providers, RecordRequest request, bool limitsRundown)
    {
        try
        {
            long rundown = !request.WantsRundown ? Sessions.NoRundown : limitsRundown ? Sessions.PrecompiledRundown : Sessions.FullRundown;
            return (await Sessions.StartAsync(client, providers, request.BufferMb, rundown), limitsRundown);
        }
        catch (UnsupportedCommandException) when (limitsRundown)
        {
            return await StartAsync(client, providers, request, limitsRundown: false);
        }
    }
}
