using System.Net.Sockets;
using System.Text.Json.Nodes;
using Dotflame.Decoder.Capture;
using Dotflame.Decoder.Capture.Memory;
using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.Protocol;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Watch;

/// <summary>
/// The `watch` command. Each line of stdin lists providers, and replaces the session before it. It ends with its stdin,
/// and says `ended` when a session ends that it did not stop.
/// </summary>
internal static class WatchCommand
{
    private const int BufferMb = 10;
    private static readonly TimeSpan StopLimit = TimeSpan.FromSeconds(3);

    public static int Run(int pid, bool readsMemory)
    {
        var status = new StatusLines(Console.OpenStandardOutput());
        MemoryRoom.VolunteerForKill();
        using var orders = new StreamReader(Console.OpenStandardInput());
        for (string? order = orders.ReadLine(); order is not null;)
        {
            EventPipeProvider[] providers = [.. JsonNode.Parse(order)!.AsArray().Select(provider => RecordRequest.ProviderFrom(provider!))];
            var stop = new TaskCompletionSource(TaskCreationOptions.RunContinuationsAsynchronously);
            Task watching = Task.Run(() => WatchAsync(pid, readsMemory, providers, status, stop.Task));
            order = orders.ReadLine();
            stop.SetResult();
            watching.Wait(StopLimit * 2);
        }
        return 0;
    }

    private static async Task WatchAsync(int pid, bool readsMemory, EventPipeProvider[] providers, StatusLines status, Task stop)
    {
        try
        {
            using EventPipeSession session = await Sessions.StartAsync(DiagnosticPorts.ClientOf(pid), providers, BufferMb, Sessions.NoRundown);
            using ResidentMemory? memory = readsMemory ? ResidentMemory.Open(Sessions.PeerOf(session) ?? pid) : null;
            Task reading = ReadAsync(session.EventStream, status, memory);
            if (await Task.WhenAny(reading, stop) == reading)
            {
                await reading;
                status.Send(new JsonObject { ["ended"] = true });
                return;
            }
            await Task.WhenAny(Task.WhenAll(Sessions.StopAsync(session), reading), Task.Delay(StopLimit));
        }
        catch (Exception error) when (!stop.IsCompleted)
        {
            status.Error(DecodeException.Unreadable, RecordCommand.CauseOf(error, pid));
        }
        catch (Exception)
        {
            // The next session reports whatever still holds.
        }
    }

    private static async Task ReadAsync(Stream events, StatusLines status, ResidentMemory? memory)
    {
        try
        {
            TraceHeader header = StreamedTrace.HeaderIn(await StreamedTrace.ReadStartAsync(events, CancellationToken.None))
                ?? throw new PortException("The process sends its counters in a newer format than dotflame can follow: update dotflame.");
            status.Send(new JsonObject { ["started"] = true });
            await StreamedTrace.ReadBlocksAsync(events, new CounterLines(header, status, memory).Add, CancellationToken.None);
        }
        catch (Exception error) when (error is IOException or SocketException)
        {
            // The process has gone.
        }
    }
}
