using System.ComponentModel;
using System.Diagnostics;
using System.Runtime.InteropServices;

namespace Dotflame.Decoder.Capture;

/// <summary>A program that was started to be recorded. Outside Windows it leads a process group of its own.</summary>
internal sealed class LaunchedProgram(int pid)
{
    private const int Probe = 0;
    private const int SigKill = 9;
    private const int SigTerm = 15;
    private static readonly TimeSpan Grace = TimeSpan.FromSeconds(3);

    /// <summary>An open handle keeps Windows from giving the id to another process.</summary>
    private readonly Process? windowsProcess = OperatingSystem.IsWindows() ? Open(pid) : null;

    /// <summary>Ends the program and what it started.</summary>
    public void End()
    {
        if (OperatingSystem.IsWindows())
        {
            windowsProcess?.Kill(entireProcessTree: true);
        }
        else if (Kill(-pid, SigTerm) == 0 && !SpinWait.SpinUntil(() => Kill(-pid, Probe) != 0, Grace))
        {
            _ = Kill(-pid, SigKill);
        }
    }

    private static Process? Open(int pid)
    {
        try
        {
            var process = Process.GetProcessById(pid);
            return process.SafeHandle.IsInvalid ? null : process;
        }
        catch (Exception error) when (error is ArgumentException or InvalidOperationException or Win32Exception)
        {
            return null;
        }
    }

    [DllImport("libc", EntryPoint = "kill")]
    private static extern int Kill(int pid, int signal);
}
