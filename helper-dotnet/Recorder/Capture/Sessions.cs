using System.Net.Sockets;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture;

/// <summary>Starts EventPipe sessions and copies them to files, without waiting for ever on a silent process.</summary>
internal static class Sessions
{
    /// <summary>The rundown's keywords. Before .NET 9 a runtime accepts only the first two values.</summary>
    public const long FullRundown = 0x80020139;
    public const long NoRundown = 0;

    /// <summary>End, NGen and Loader. Precompiled methods and modules are listed without the lock that compiled ones need.</summary>
    public const long PrecompiledRundown = 0x128;

    public static readonly TimeSpan SilenceLimit = TimeSpan.FromSeconds(30);

    public static async Task<EventPipeSession> StartAsync(DiagnosticsClient client, EventPipeProvider[] providers, int bufferMb, long rundownKeywords, TimeSpan? patience = null)
    {
        using var limit = new CancellationTokenSource(patience ?? SilenceLimit);
        try
        {
            return await client.StartEventPipeSessionAsync(new EventPipeSessionConfiguration(providers, bufferMb, rundownKeywords, requestStackwalk: true), limit.Token);
        }
        // Only since .NET 10 can events be left out by id.
        catch (UnsupportedCommandException) when (providers.Any(each => each.EventFilter is not null))
        {
            return await StartAsync(client, [.. providers.Select(each => new EventPipeProvider(each.Name, each.EventLevel, each.Keywords, each.Arguments))], bufferMb, rundownKeywords, patience);
        }
    }

    /// <summary>The kernel gives the id that the other end has in our pid namespace, or 0 if it has none.</summary>
    public static int? PeerOf(EventPipeSession session)
    {
        const int SocketLevel = 1, PeerCredentials = 17;
        Span<byte> credentials = stackalloc byte[12];
        return OperatingSystem.IsLinux() && session.EventStream is NetworkStream stream && stream.Socket.GetRawSocketOption(SocketLevel, PeerCredentials, credentials) == credentials.Length
            ? BitConverter.ToInt32(credentials)
            : null;
    }

    public static async Task CopyAsync(EventPipeSession session, string path, Task stop, Func<Stream, CancellationToken, Task>? copyTo = null)
    {
        using FileStream file = PrivateFile.Create(path, bufferBytes: 0);
        using var giveUp = new CancellationTokenSource();
        Task copy = (copyTo ?? session.EventStream.CopyToAsync)(file, giveUp.Token);
        if (await Task.WhenAny(copy, stop) == stop)
        {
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
        await copy.ConfigureAwait(copy.IsCompleted && copy.Exception?.InnerException is PortException ? ConfigureAwaitOptions.None : ConfigureAwaitOptions.SuppressThrowing);
    }
}
