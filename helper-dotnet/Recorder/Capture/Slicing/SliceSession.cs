using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture.Slicing;

/// <summary>The session of one slice, which is read as it runs.</summary>
internal sealed class SliceSession(EventPipeSession session, SliceReader reader)
{
    public static readonly TimeSpan StopLimit = TimeSpan.FromSeconds(10);
    private readonly Task reading = Task.Run(() => reader.ReadAsync(session.EventStream));

    /// <summary>A session that has ended by itself did so with the program.</summary>
    public bool HasEnded => reading.IsCompleted;

    /// <summary>The program is ending or busy. The gap then goes on, and the recording says so.</summary>
    public static bool IsRefusal(Exception error) => error is DiagnosticsClientException or IOException or OperationCanceledException or System.Net.Sockets.SocketException;

    public async Task CloseAsync(AddedEvents events)
    {
        using (session)
        {
            if (!HasEnded)
            {
                _ = Sessions.StopAsync(session);
                // How many are left in a program that has fallen silent is not known.
                events.Lose(await Task.WhenAny(reading, Task.Delay(StopLimit)) == reading ? 0 : 1);
            }
        }
    }
}
