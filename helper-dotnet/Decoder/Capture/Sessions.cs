using Dotflame.Decoder.Capture.Clocks;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture;

/// <summary>Starts EventPipe sessions and copies them to files, without waiting for ever on a silent process.</summary>
internal static class Sessions
{
    /// <summary>The rundown's keywords. Before .NET 9 a runtime accepts only these two values.</summary>
    public const long FullRundown = 0x80020139;
    public const long NoRundown = 0;

    public static readonly TimeSpan SilenceLimit = TimeSpan.FromSeconds(30);

    public static async Task<EventPipeSession> StartAsync(DiagnosticsClient client, EventPipeProvider[] providers, int bufferMb, long rundownKeywords, TimeSpan? patience = null)
    {
        using var limit = new CancellationTokenSource(patience ?? SilenceLimit);
        return await client.StartEventPipeSessionAsync(new EventPipeSessionConfiguration(providers, bufferMb, rundownKeywords, requestStackwalk: true), limit.Token);
    }

    public static async Task CopyAsync(EventPipeSession session, string path, Task stop, ClockRecorder? clocks = null, BlockRedactor? redactor = null)
    {
        using var file = new FileStream(path, FileMode.Create, FileAccess.Write, FileShare.Read, bufferSize: 0);
        using var giveUp = new CancellationTokenSource();
        TraceMerger? merger = clocks is null ? null : new TraceMerger(file, clocks, redactor);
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
