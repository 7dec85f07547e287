using System.ComponentModel;
using System.Diagnostics;
using System.Reflection;
using System.Text.Json.Nodes;
using Dotflame.Decoder.Protocol;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture;

/// <summary>The `ps` command: the processes that have a diagnostic port.</summary>
internal static class ProcessList
{
    private static readonly TimeSpan AnswerLimit = TimeSpan.FromSeconds(2);

    public static int Print()
    {
        var status = new StatusLines(Console.OpenStandardOutput());
        try
        {
            status.Send(new JsonObject { ["processes"] = Find() });
            return 0;
        }
        catch (Exception error)
        {
            // Only the type is shown: the runtime's own messages can hold folder paths.
            status.Error(DecodeException.Unreadable, $"The .NET processes could not be listed ({error.GetType().Name}): check that you may read the temporary folder, or record with --process-id.");
            return 1;
        }
    }

    private static JsonArray Find()
    {
        string? helperName = Assembly.GetEntryAssembly()!.GetName().Name;
        var processes = new JsonArray();
        foreach (int pid in DiagnosticPorts.ProcessIds().Distinct().Order())
        {
            string commandLine = CommandLineOf(pid);
            string? file = ProgramName.FromCommandLine(commandLine);
            string? name = file is not null && ProgramName.IsProgramFile(file) ? file[..^4] : file;
            if (name is not null && name != helperName)
            {
                processes.Add((JsonNode)new JsonObject { ["pid"] = pid, ["name"] = name, ["commandLine"] = commandLine, ["isWebServer"] = WebServers.IsOne(pid, commandLine) });
            }
        }
        return processes;
    }

    /// <summary>Empty if the process has ended: a killed one leaves its socket behind.</summary>
    private static string CommandLineOf(int pid)
    {
        try
        {
            if (OperatingSystem.IsLinux())
            {
                string[] words = File.ReadAllText($"/proc/{pid}/cmdline").Split('\0', StringSplitOptions.RemoveEmptyEntries);
                return HasOnlyStalePorts(pid) ? "" : string.Join(' ', words.Select(Quoted));
            }
            using var process = Process.GetProcessById(pid);
            return AskRuntime(pid) is string told ? ProgramName.WithQuotedPath(told, process.ProcessName) : Quoted(process.ProcessName);
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException or ArgumentException or InvalidOperationException or Win32Exception or AggregateException)
        {
            return "";
        }
    }

    /// <summary>A socket is named for its process's id and start time, so one that outlived its owner is not the next holder's.</summary>
    private static bool HasOnlyStalePorts(int pid)
    {
        const int StartTimeAfterName = 19;
        string stat = File.ReadAllText($"/proc/{pid}/stat");
        string startTime = stat[(stat.LastIndexOf(')') + 2)..].Split(' ')[StartTimeAfterName];
        string[] keys = [.. Directory.EnumerateFiles(Path.GetTempPath(), $"dotnet-diagnostic-{pid}-*-socket").Select(path => path.Split('-')[^2])];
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
