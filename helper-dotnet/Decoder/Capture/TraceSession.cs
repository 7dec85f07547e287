using System.Diagnostics;
using Dotflame.Decoder.Capture.Clocks;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture;

/// <summary>Records one process to a file: its EventPipe session, its clocks, and what names its methods after a crash.</summary>
internal static class TraceSession
{
    /// <summary>A trace is not whole if it broke off and had to be mended.</summary>
    public static async Task<(bool IsWhole, bool HasClocks)> RecordAsync(RecordRequest request, Action started, Task stop)
    {
        DiagnosticPorts.Require(request.Pid);
        var client = new DiagnosticsClient(request.Pid);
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
                Task copy = Sessions.CopyAsync(session, request.Draft, stop, clocks);
                Task first = request.IsLaunched ? Task.CompletedTask : early.TakeFirstAsync();
                insurance = early.TakeLaterAsync(first, ended.Token);
                await Task.WhenAny(first, copy);
                started();
                await Task.WhenAny(stop, copy);
                await ended.CancelAsync();
                await copy;
                hasClocks = clocks.IsComplete;
            }
            await insurance;
            return (!TraceMender.MendIfCutShort(request.Draft, early.Path), hasClocks);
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

    private static async Task<EventPipeSession> StartAsync(DiagnosticsClient client, RecordRequest request)
    {
        try
        {
            return await Sessions.StartAsync(client, request.Providers, request.BufferMb, Sessions.FullRundown);
        }
        catch (UnsupportedCommandException)
        {
            // Events can be left out by id since .NET 10.
            EventPipeProvider[] unfiltered = [.. request.Providers.Select(each => new EventPipeProvider(each.Name, each.EventLevel, each.Keywords, each.Arguments))];
            return await Sessions.StartAsync(client, unfiltered, request.BufferMb, Sessions.FullRundown);
        }
    }
}
