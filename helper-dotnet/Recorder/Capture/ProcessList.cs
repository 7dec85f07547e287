using System.Diagnostics;
using System.Reflection;
using System.Text.Json.Nodes;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.Protocol;
using Dotflame.Decoder.Reach;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture;

/// <summary>The `ps` command: the processes that have a diagnostic port, and on Linux why other .NET processes have none.</summary>
internal static class ProcessList
{
    private static readonly TimeSpan AnswerLimit = TimeSpan.FromSeconds(2);

    public static int Print(bool showsArguments)
    {
        var status = new StatusLines(Console.OpenStandardOutput());
        try
        {
            status.Send(Find(showsArguments));
            return 0;
        }
        catch (Exception error)
        {
            // Only the type is shown: the runtime's own messages can hold folder paths.
            status.Error(DecodeException.Unreadable, $"The .NET processes could not be listed ({error.GetType().Name}): check that you may read the temporary folder, or record with --process-id.");
            return 1;
        }
    }

    /// <summary>For `dotnet x.dll`, this is x.</summary>
    public static string? NameOf(int pid) => NameIn(CommandLineOf(pid));

    private static string? NameIn(string commandLine) => ProgramName.FromCommandLine(commandLine) is string file ? ProgramName.IsProgramFile(file) ? file[..^4] : file : null;

    private static JsonObject Find(bool showsArguments)
    {
        (JsonArray processes, JsonArray unreachable) = ([], []);
        int[] published = DiagnosticPorts.ProcessIds();
        IEnumerable<int> others = OperatingSystem.IsLinux() ? KernelFile.Folders("/proc").Select(folder => int.TryParse(Path.GetFileName(folder), out int id) ? id : 0).Where(Obstacles.IsDotNet) : [];
        foreach (int pid in published.Union(others).Order())
        {
            string commandLine = CommandLineOf(pid);
            if (NameIn(commandLine) is not string name || name is "dotflame-helper" or "dotflame-recorder")
            {
                continue;
            }
            string[] sockets = DiagnosticPorts.SocketsOf(pid);
            bool hasPort = (sockets.Length > 0 || (published.Contains(pid) && (!OperatingSystem.IsLinux() || Obstacles.IsDotNet(pid)))) && (Container.HasOwnFiles(pid) || !AreStale(sockets, pid));
            var process = new JsonObject { ["pid"] = pid, ["name"] = name };
            if (Container.NameOf(pid) is string container)
            {
                process["container"] = container;
            }
            if (hasPort && (Environment.IsPrivilegedProcess || Container.UserOf($"{pid}") == Container.UserOf("self")))
            {
                process["commandLine"] = showsArguments ? commandLine : Redactor.WithoutArguments(commandLine).ToString();
                process["isWebServer"] = WebServers.IsOne(pid, commandLine);
                processes.Add((JsonNode)process);
            }
            else if (Obstacles.Of(pid) is string obstacle)
            {
                process["obstacle"] = obstacle;
                unreachable.Add((JsonNode)process);
            }
        }
        return new JsonObject { ["processes"] = processes, ["unreachable"] = unreachable };
    }

    /// <summary>Empty if the process has ended: a killed one leaves its socket behind.</summary>
    private static string CommandLineOf(int pid)
    {
        try
        {
            if (OperatingSystem.IsLinux())
            {
                string[] words = File.ReadAllText($"/proc/{pid}/cmdline").Split('\0', StringSplitOptions.RemoveEmptyEntries);
                return string.Join(' ', words.Select(Quoted));
            }
            using var process = Process.GetProcessById(pid);
            return AskRuntime(pid) is string told ? ProgramName.WithQuotedPath(told, process.ProcessName) : Quoted(process.ProcessName);
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException or ArgumentException or InvalidOperationException or System.ComponentModel.Win32Exception or AggregateException)
        {
            return "";
        }
    }

    /// <summary>A socket is named for its process's id and start time, so one that outlived its owner is not the next holder's.</summary>
    private static bool AreStale(string[] sockets, int pid)
    {
        const int StartTimeAfterName = 19;
        if (KernelFile.Text($"/proc/{pid}/stat") is not { Length: > 0 } stat)
        {
            return false;
        }
        string startTime = stat[(stat.LastIndexOf(')') + 2)..].Split(' ')[StartTimeAfterName];
        string[] keys = [.. sockets.Select(path => path.Split('-')[^2])];
        // A runtime that cannot read its start time writes 0.
        return keys.Length > 0 && !keys.Contains(startTime) && !keys.Contains("0");
    }

    private static string Quoted(string word) => word.Contains(' ') ? $"\"{word}\"" : word;

    /// <summary>Windows and macOS have no file with the command line, and the client library keeps this request internal.</summary>
    private static string? AskRuntime(int pid)
    {
        const BindingFlags Any = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
        // A silent port keeps its thread, so in the pool it would hold up the next question.
        Task<object?> answer = Task.Factory.StartNew(
            () => typeof(DiagnosticsClient).GetMethod("GetProcessInfo", Any, [])?.Invoke(new DiagnosticsClient(pid), null), TaskCreationOptions.LongRunning);
        try
        {
            return answer.Wait(AnswerLimit) && answer.Result is object info ? info.GetType().GetProperty("CommandLine", Any)?.GetValue(info) as string : null;
        }
        catch (AggregateException error) when (error.InnerException?.InnerException is UnsupportedCommandException)
        {
            // A runtime that is too old for this request can still be recorded.
            return null;
        }
    }
}
