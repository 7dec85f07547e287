using System.Text.Json.Nodes;
using Dotflame.Decoder.Capture.Before;
using Dotflame.Decoder.Protocol;
using Dotflame.Decoder.Reach;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture;

/// <summary>
/// The `record` command. It reads one JSON order a line: `launch` or `own` (a launched program), `record`, `fire` and `stop`.
/// It makes any number of recordings at once, and what it says of one has that order's `id`.
/// When stdin closes, as it does however the parent ends, it finishes the files and then ends the program that it owns.
/// </summary>
internal static class RecordCommand
{
    public static int Run()
    {
        var status = new StatusLines(Console.OpenStandardOutput());
        using var orders = new StreamReader(Console.OpenStandardInput());
        var stop = new TaskCompletionSource(TaskCreationOptions.RunContinuationsAsynchronously);
        var trigger = new Trigger();
        List<Task> recordings = [];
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
                    int id = (int)request["id"]!;
                    void Report(JsonObject message)
                    {
                        message["id"] = id;
                        status.Send(message);
                    }
                    recordings.Add(Task.Run(() => RecordAsync(RecordRequest.From(request) with { Trigger = trigger }, Report, stop.Task)));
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
            Task.WaitAny(Task.WhenAll(recordings));
            owned?.End();
        }
        return 0;
    }

    private static async Task RecordAsync(RecordRequest request, Action<JsonObject> report, Task stop)
    {
        void Fail(string code, string message) => report(new JsonObject { ["error"] = new JsonObject { ["code"] = code, ["message"] = message } });
        if (request is { Redacts: true, StoppingEvent.RedactedField: string field })
        {
            Fail("usage", $"{field} is left out of a recording, so it cannot stop one: add --keep-sensitive.");
            return;
        }
        try
        {
            void Started() => report(new JsonObject { ["started"] = true });
            RecordedTrace? trace = new(IsWhole: true, HasClocks: false);
            if (request.Takes == "dump")
            {
                await DumpWriter.TakeAsync(request, stop);
            }
            else if (request.Takes == "broken")
            {
                string rundown = request.Draft + ".rundown";
                trace = trace with { IsWhole = TraceEnding.Complete(request.Draft, TraceEnding.HasEndMark(rundown) ? rundown : null, lacksCompiled: true, [], [], []) };
            }
            else if (request.Takes is "heap-attach" or "heap-dump" or "heap-events")
            {
                await HeapSession.TakeAsync(request, Started, stop);
            }
            else if (request.Takes is null)
            {
                trace = await TraceSession.RecordAsync(request, Started, stop, report);
            }
            // A confined helper cannot move the file.
            string? file = trace is null || Confinement.IsOn ? null : Place(request);
            report(trace is null
                ? new JsonObject { ["discarded"] = true }
                : new JsonObject { ["saved"] = new JsonObject { ["file"] = file, ["isWhole"] = trace.IsWhole, ["hasClocks"] = trace.HasClocks, ["remedy"] = trace.Remedy, ["processorMs"] = trace.ProcessorNs / 1e6, ["note"] = trace.Note } });
        }
        catch (Exception error)
        {
            Fail(DecodeException.Unreadable, CauseOf(error, request.Pid));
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

    /// <summary>The process id is 0 for a diagnostic port.</summary>
    public static string CauseOf(Exception error, int pid) => error is PortException or HeapException or Sampling.SamplerException ? error.Message
        : error is ServerNotAvailableException or System.Net.Sockets.SocketException or UnauthorizedAccessException && Obstacles.Of(pid) is string obstacle ? $"Process {pid} cannot be reached, because {obstacle}."
        : CauseOf(error, pid == 0 ? "at the diagnostic port" : $"{pid}");

    private static string CauseOf(Exception error, string which) => error switch
    {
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
