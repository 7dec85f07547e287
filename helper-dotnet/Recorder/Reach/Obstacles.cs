using System.Runtime.InteropServices;
using Dotflame.Decoder.Capture.Clocks;

namespace Dotflame.Decoder.Reach;

/// <summary>Says why a .NET process on Linux has no diagnostic port that we can reach, and what would give it one.</summary>
internal static class Obstacles
{
    private const int ReadOnlyFileSystem = 30, MayWrite = 2;

    /// <summary>The runtime starts its own threads first. Anybody may read their names.</summary>
    public static bool IsDotNet(int pid) => KernelFile.Folders($"/proc/{pid}/task").Take(12).Any(task => KernelFile.Text($"{task}/comm")?.StartsWith(".NET ", StringComparison.Ordinal) == true);

    /// <summary>Words that follow "because". Null if it is no .NET process, or the cause is not known.</summary>
    public static string? Of(int pid)
    {
        if (!OperatingSystem.IsLinux() || !IsDotNet(pid))
        {
            return null;
        }
        if (Container.IsClosed(pid))
        {
            (string? theirs, string? ours) = (Container.UserOf($"{pid}"), Container.UserOf("self"));
            return theirs == ours || ours == "0"
                ? "the system does not let dotflame look into it: give dotflame's container the capability SYS_PTRACE, or run dotflame with the program's user and group"
                : $"it runs as user {theirs}, and dotflame as {ours}: run dotflame as that user or as root, with sudo or docker exec -u in --via";
        }
        string[] switches = ["DOTNET_EnableDiagnostics", "DOTNET_EnableDiagnostics_IPC", "COMPlus_EnableDiagnostics", "COMPlus_EnableDiagnostics_IPC"];
        if (switches.FirstOrDefault(name => Container.VariableOf(pid, name) == "0") is string off)
        {
            return $"its diagnostics are turned off by {off}=0: restart it without that, or with DOTNET_EnableDiagnostics_Debugger=0 and DOTNET_EnableDiagnostics_Profiler=0 in its place";
        }
        string folder = Container.RootOf(pid) + Container.TempFolderOf(pid);
        return !Directory.Exists(folder) || (Access(folder, MayWrite) != 0 && Marshal.GetLastPInvokeError() == ReadOnlyFileSystem)
            ? "its temporary folder is read-only or missing, so its runtime could open no diagnostic port: restart it with a writable /tmp or TMPDIR, such as a tmpfs or an emptyDir"
            : null;
    }

    [DllImport("libc", EntryPoint = "access", SetLastError = true)]
    private static extern int Access(string path, int mode);
}
