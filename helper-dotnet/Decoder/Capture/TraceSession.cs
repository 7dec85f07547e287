using System.Diagnostics;
using System.Diagnostics.Tracing;
using Dotflame.Decoder.Capture.Clocks;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture;

/// <summary>Copies an EventPipe session to a file.</summary>
internal static class TraceSession
{
    private static readonly TimeSpan SilenceLimit = TimeSpan.FromSeconds(30);

    /// <summary>A program that has only just started has no methods to list.</summary>
    private static readonly TimeSpan WarmUp = TimeSpan.FromSeconds(2);

    /// <summary>A trace is not whole if it broke off and had to be mended.</summary>
    public static async Task<(bool IsWhole, bool HasClocks)> RecordAsync(RecordRequest request, Action started, Task stop)
    {
        DiagnosticPorts.Require(request.Pid);
        var client = new DiagnosticsClient(request.Pid);
        string earlyRundown = request.Draft + ".rundown";
        try
        {
            using var ended = new CancellationTokenSource();
            Task insurance;
            bool hasClocks;
            long requestedAt = Stopwatch.GetTimestamp();
            using (EventPipeSession session = await StartAsync(client, request.Providers, request.BufferMb))
            {
                using var clocks = new ClockRecorder(request.Pid, session.EventStream, requestedAt);
                Task copy = CopyAsync(session, request.Draft, stop, clocks);
                insurance = TakeRundownAsync(client, earlyRundown, request.IsLaunched ? WarmUp : TimeSpan.Zero, ended.Token);
                if (!request.IsLaunched)
                {
                    await Task.WhenAny(insurance, copy);
                }
                started();
                await copy;
                hasClocks = clocks.IsComplete;
            }
            await ended.CancelAsync();
            await insurance;
            return (!TraceMender.MendIfCutShort(request.Draft, earlyRundown), hasClocks);
        }
        catch (DecodeException)
        {
            File.Delete(request.Draft);
            throw;
        }
        finally
        {
            File.Delete(earlyRundown);
        }
    }

    private static async Task<EventPipeSession> StartAsync(DiagnosticsClient client, EventPipeProvider[] providers, int bufferMb)
    {
        using var limit = new CancellationTokenSource(SilenceLimit);
        return await client.StartEventPipeSessionAsync(providers, requestRundown: true, bufferMb, limit.Token);
    }

    /// <summary>A killed process lists no methods, so a second session that stops at once collects those that exist now.</summary>
    private static async Task TakeRundownAsync(DiagnosticsClient client, string path, TimeSpan delay, CancellationToken ended)
    {
        try
        {
            await Task.Delay(delay, ended);
            using EventPipeSession session = await StartAsync(client, [new("Microsoft-DotNETCore-EventPipe", EventLevel.Critical)], bufferMb: 256);
            await CopyAsync(session, path, stop: Task.CompletedTask);
        }
        catch (Exception)
        {
            // The recording itself does not depend on this.
        }
    }

    private static async Task CopyAsync(EventPipeSession session, string path, Task stop, ClockRecorder? clocks = null)
    {
        using var file = new FileStream(path, FileMode.Create, FileAccess.Write, FileShare.Read, bufferSize: 0);
        using var giveUp = new CancellationTokenSource();
        TraceMerger? merger = clocks is null ? null : new TraceMerger(file, clocks);
        clocks?.Overflowing += merger!.Flush;
        Task copy = merger?.CopyAsync(session.EventStream, giveUp.Token) ?? session.EventStream.CopyToAsync(file, giveUp.Token);
        if (await Task.WhenAny(copy, stop) == stop)
        {
            clocks?.Stop();
            // Not awaited: the end of the stream is the answer, and a process that is gone gives no other.
            _ = session.StopAsync(CancellationToken.None);
            for (long seenBytes = -1; !copy.IsCompleted && file.Length != seenBytes;)
            {
                seenBytes = file.Length;
                await Task.WhenAny(copy, Task.Delay(SilenceLimit));
            }
            await giveUp.CancelAsync();
        }
        // However the stream broke, what arrived is kept.
        await copy.ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
    }
}
