using System.Net.Sockets;
using System.Runtime.CompilerServices;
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

    /// <summary>One for each client, which its sessions share.</summary>
    private static readonly ConditionalWeakTable<object, SemaphoreSlim> Turns = [];

    public static async Task<EventPipeSession> StartAsync(DiagnosticsClient client, EventPipeProvider[] providers, int bufferMb, long rundownKeywords, TimeSpan? patience = null)
    {
        using var limit = new CancellationTokenSource(patience ?? SilenceLimit);
        try
        {
            EventPipeSession? session = null;
            await InTurnAsync(client, async () => session = await client.StartEventPipeSessionAsync(new(providers, bufferMb, rundownKeywords, requestStackwalk: true), limit.Token), limit.Token);
            Turns.Add(session!, TurnOf(client));
            return session!;
        }
        // Only since .NET 10 can events be left out by id.
        catch (UnsupportedCommandException) when (providers.Any(each => each.EventFilter is not null))
        {
            return await StartAsync(client, [.. providers.Select(each => new EventPipeProvider(each.Name, each.EventLevel, each.Keywords, each.Arguments))], bufferMb, rundownKeywords, patience);
        }
    }

    public static Task StopAsync(EventPipeSession session) => InTurnAsync(session, () => session.StopAsync(CancellationToken.None));

    /// <summary>A runtime that does not wait ignores this, and one before .NET 5 refuses it.</summary>
    public static Task ResumeAsync(DiagnosticsClient client) => Task.WhenAny(InTurnAsync(client, () => Task.Run(client.ResumeRuntime)), Task.Delay(SilenceLimit));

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
            _ = StopAsync(session);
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

    /// <summary>
    /// Sends a command once the one before it has been answered. On Windows a runtime misses a client that connects while it
    /// opens its pipe for the next one, and its port then never answers anybody again.
    /// </summary>
    private static async Task InTurnAsync(object sender, Func<Task> command, CancellationToken giveUp = default)
    {
        SemaphoreSlim turn = TurnOf(sender);
        await turn.WaitAsync(giveUp);
        try
        {
            await command();
        }
        finally
        {
            turn.Release();
        }
    }

    private static SemaphoreSlim TurnOf(object sender) => Turns.GetValue(sender, _ => new SemaphoreSlim(1));
}
