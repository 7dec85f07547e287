using System.Diagnostics;
using System.Text.Json.Nodes;
using Dotflame.Decoder.Capture.Clocks;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture;

/// <summary>Records one process to a file: its EventPipe session, its clocks, and what names its methods after a crash.</summary>
internal static class TraceSession
{
    /// <summary>A trace is not whole if it broke off and had to be mended.</summary>
    public static async Task<(bool IsWhole, bool HasClocks)> RecordAsync(RecordRequest request, Action started, Task stop, Action<JsonObject>? report = null)
    {
        await using DiagnosticsClientConnector? connector = request.Port is null ? null : await DiagnosticPorts.ConnectAsync(request.Port, stop);
        if (connector is null)
        {
            DiagnosticPorts.Require(request.Pid);
        }
        DiagnosticsClient client = connector?.Instance ?? new DiagnosticsClient(request.Pid);
        var early = new EarlyRundown(client, request);
        try
        {
            await using NamedLoads namedLoads = await NamedLoads.StartAsync(client, request);
            using var ended = new CancellationTokenSource();
            Task insurance;
            bool hasClocks;
            long requestedAt = Stopwatch.GetTimestamp();
            using (EventPipeSession session = await StartAsync(client, request))
            {
                using var clocks = new ClockRecorder(request.Pid, session.EventStream, requestedAt);
                Task copy = Sessions.CopyAsync(session, request.Draft, stop, clocks, request.Redacts ? new BlockRedactor() : null);
                Task watch = report is null || request.StoppingEvent is null ? Task.CompletedTask : request.StoppingEvent.WatchAsync(request.Draft, report, ended.Token);
                if (request.ResumesRuntime)
                {
                    await ResumeAsync(client);
                }
                Task first = request.IsLaunched || !request.WantsRundown ? Task.CompletedTask : early.TakeFirstAsync();
                insurance = request.WantsRundown ? early.TakeLaterAsync(first, ended.Token) : first;
                await Task.WhenAny(first, copy);
                started();
                await Task.WhenAny(stop, copy);
                await ended.CancelAsync();
                await Task.WhenAll(copy, watch);
                hasClocks = clocks.IsComplete;
            }
            await insurance;
            bool isWhole = !TraceMender.MendIfCutShort(request.Draft, early.Path);
            LineKeeper.AppendTo(request.Draft);
            return (isWhole, hasClocks);
        }
        catch (DecodeException)
        {
            File.Delete(request.Draft);
            throw;
        }
        finally
        {
            File.Delete(early.Path);
        }
    }

    /// <summary>A runtime that does not wait ignores this, and one before .NET 5 refuses it.</summary>
    private static Task ResumeAsync(DiagnosticsClient client) => Task.WhenAny(Task.Run(client.ResumeRuntime), Task.Delay(Sessions.SilenceLimit));

    private static async Task<EventPipeSession> StartAsync(DiagnosticsClient client, RecordRequest request)
    {
        long rundown = request.WantsRundown ? Sessions.FullRundown : Sessions.NoRundown;
        try
        {
            return await Sessions.StartAsync(client, request.Providers, request.BufferMb, rundown);
        }
        catch (UnsupportedCommandException)
        {
            // Events can be left out by id since .NET 10.
            EventPipeProvider[] unfiltered = [.. request.Providers.Select(each => new EventPipeProvider(each.Name, each.EventLevel, each.Keywords, each.Arguments))];
            return await Sessions.StartAsync(client, unfiltered, request.BufferMb, rundown);
        }
    }
}
