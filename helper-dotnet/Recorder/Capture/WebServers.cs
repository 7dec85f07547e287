using System.ComponentModel;
using System.Diagnostics;
using System.Text.RegularExpressions;

namespace Dotflame.Decoder.Capture;

/// <summary>Tells whether a process serves requests with ASP.NET Core, from outside and without pausing it.</summary>
internal static partial class WebServers
{
    private const string Hosting = "Microsoft.AspNetCore.Hosting.dll";
    private const int LargestConfigBytes = 1 << 20;

    /// <summary>False where the system does not tell.</summary>
    public static bool IsOne(int pid, string commandLine)
    {
        try
        {
            if (OperatingSystem.IsLinux())
            {
                // A single-file program maps no assembly by name, but Kestrel still names its timer's thread.
                return File.ReadLines($"/proc/{pid}/maps").Any(line => line.Contains("/" + Hosting, StringComparison.Ordinal))
                    || Directory.EnumerateDirectories($"/proc/{pid}/task").Any(task => File.ReadAllText($"{task}/comm") == "Kestrel Timer\n");
            }
            using var process = Process.GetProcessById(pid);
            // macOS lists only a process's executable.
            return OperatingSystem.IsWindows()
                ? process.Modules.Cast<ProcessModule>().Any(module => module.ModuleName.Equals(Hosting, StringComparison.OrdinalIgnoreCase))
                : AsksForFramework(AssemblyPath().Match(commandLine) is { Success: true } path ? path.Groups["stem"].Value : process.MainModule?.FileName);
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException or ArgumentException or InvalidOperationException or Win32Exception or NotSupportedException)
        {
            return false;
        }
    }

    private static bool AsksForFramework(string? program) =>
        new FileInfo(program + ".runtimeconfig.json") is { Exists: true, Length: > 0 and < LargestConfigBytes } config
        && File.ReadAllText(config.FullName).Contains("\"Microsoft.AspNetCore.App\"", StringComparison.Ordinal);

    [GeneratedRegex("""(?:^| )(?:"(?<stem>/[^"]+)\.dll"|(?<stem>/\S+)\.dll)(?: |$)""")]
    private static partial Regex AssemblyPath();
}
