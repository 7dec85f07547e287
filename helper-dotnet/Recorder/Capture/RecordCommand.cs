using System.Text.Json.Nodes;
using Dotflame.Decoder.Capture.Before;
using Dotflame.Decoder.Protocol;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture;

/// <summary>
/// The `record` command. It reads one JSON order a line: `launch` or `own` (a launched program), `record`, `fire` and `stop`.
/// When stdin closes, as it does however the parent ends, it finishes the file and then ends the program that it owns.
/// </summary>
internal static class RecordCommand
{
    public static int Run()
    {
        var status = new StatusLines(Console.OpenStandardOutput());
        using var orders = new StreamReader(Console.OpenStandardInput());
        var stop = new TaskCompletionSource(TaskCreationOptions.RunContinuationsAsynchronously);
        var trigger = new Trigger();
        Task recording = Task.CompletedTask;
        LaunchedProgram? owned = null;
        try
        {
            while (orders.ReadLine() is string line && JsonNode.Parse(line) is JsonNode order)
            {
                if (order["own"] is JsonNode pid)
                {
                    owned = new LaunchedProgram((int)pid);
                }
                else if (order["launch"] is JsonNode command)
                {
                    owned = LaunchedProgram.Start(command, status);
                }
                else if (order["record"] is JsonNode request)
                {
                    recording = Task.Run(() => RecordAsync(RecordRequest.From(request) with { Trigger = trigger }, status, stop.Task));
                }
                else if (order["fire"] is JsonNode cause)
                {
                    trigger.Fire((string)cause!);
                }
                else if (order["stop"] is not null)
                {
                    trigger.Disarm();
                    stop.TrySetResult();
                }
            }
        }
        catch (IOException)
        {
            // A broken pipe is an end too.
        }
        finally
        {
            trigger.Disarm();
            stop.TrySetResult();
            Task.WaitAny(recording);
            owned?.End();
        }
        return 0;
    }

    private static async Task RecordAsync(RecordRequest request, StatusLines status, Task stop)
    {
        if (request is { Redacts: true, StoppingEvent.RedactedField: string field })
        {
            status.Error("usage", $"{field} is left out of a recording, so it cannot stop one: add --keep-sensitive.");
            return;
        }
        try
        {
            void Started() => status.Send(new JsonObject { ["started"] = true });
            RecordedTrace? trace = new(IsWhole: true, HasClocks: false, Remedy: null);
            if (request.Takes == "dump")
            {
                await DumpWriter.TakeAsync(request, stop);
            }
            else if (request.Takes is not null)
            {
                await HeapSession.TakeAsync(request, Started, stop);
            }
            else
            {
                trace = await TraceSession.RecordAsync(request, Started, stop, status.Send);
            }
            status.Send(trace is null
                ? new JsonObject { ["discarded"] = true }
                : new JsonObject { ["saved"] = new JsonObject { ["file"] = Place(request), ["isWhole"] = trace.IsWhole, ["hasClocks"] = trace.HasClocks, ["remedy"] = trace.Remedy } });
        }
        catch (Exception error)
        {
            status.Error(DecodeException.Unreadable, CauseOf(error, request.Port is null ? $"{request.Pid}" : "at the diagnostic port"));
        }
    }

    private static string Place(RecordRequest request)
    {
        // Another file may have taken the name while this one was recorded.
        string file = request.File;
        for (int copy = 2; Directory.Exists(file) || (!request.Overwrite && File.Exists(file)); copy++)
        {
            file = $"{Path.ChangeExtension(request.File, null)} ({copy}){Path.GetExtension(request.File)}";
        }
        FileMoves.Move(request.Draft, file, request.Overwrite);
        return file;
    }

    public static string CauseOf(Exception error, string which) => error switch
    {
        PortException or HeapException or Sampling.SamplerException => error.Message,
        DecodeException => $"Process {which} ended before anything was recorded: record it while it runs.",
        ServerNotAvailableException or System.Net.Sockets.SocketException =>
            $"Process {which} is not a .NET program that can be reached (it needs .NET Core 3.1 or later, diagnostics enabled, the same user and, on macOS, the same TMPDIR): see dotflame ps.",
        TimeoutException or OperationCanceledException => $"Process {which} does not answer on its diagnostic port: check that it is not paused.",
        DiagnosticsClientException => $"Process {which} refused the recording ({error.Message}): check the providers and the buffer size.",
        UnauthorizedAccessException => $"Access to process {which} or to the output file was denied: run dotflame as the user who owns them.",
        // Only the type is shown: the runtime's own messages can hold folder paths.
        _ => $"Recording process {which} failed ({error.GetType().Name}): check that it still runs and that the disk has room.",
    };
}
