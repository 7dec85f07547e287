using System.Diagnostics;
using System.Runtime.InteropServices;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.Reach;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture;

/// <summary>Its message is for the user.</summary>
internal sealed class PortException(string message) : Exception(message);

/// <summary>Tells which processes have a diagnostic port.</summary>
internal static class DiagnosticPorts
{
    private const int ErrorSemTimeout = 121;

    /// <summary>A process that has only just started has yet to open its port.</summary>
    private static readonly TimeSpan OpeningLimit = TimeSpan.FromSeconds(2);

    public static int[] ProcessIds()
    {
        try
        {
            return [.. DiagnosticsClient.GetPublishedProcesses()];
        }
        catch (Exception) when (OperatingSystem.IsWindows())
        {
            // The library lists \\.\pipe\ as a folder, which Wine does not allow. A pipe can still be found by name.
            return [.. Process.GetProcesses().Select(IdOf).Where(HasPipe)];
        }
        catch (Exception) when (!Directory.Exists(Path.GetTempPath()))
        {
            // Elsewhere the ports are sockets in that folder, so there are none.
            return [];
        }
    }

    /// <summary>
    /// On Linux, in the process's own temporary folder. The library would take ours for one without TMPDIR, and looks into a
    /// container only if that has a pid namespace too.
    /// </summary>
    public static string[] SocketsOf(int pid)
    {
        try
        {
            return OperatingSystem.IsLinux() ? Directory.GetFiles(Container.RootOf(pid) + Container.TempFolderOf(pid), $"dotnet-diagnostic-{LinuxThreads.InnermostId($"/proc/{pid}") ?? pid}-*-socket") : [];
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            return [];
        }
    }

    public static DiagnosticsClient ClientOf(int pid)
    {
        // On Windows the library waits for a missing port until it is cancelled, which passes for a paused process.
        if (OperatingSystem.IsWindows() && !SpinWait.SpinUntil(() => HasPipe(pid), OpeningLimit))
        {
            throw new ServerNotAvailableException("The process has no diagnostic port.");
        }
        return SocketsOf(pid).MaxBy(File.GetLastWriteTimeUtc) is string socket && !socket.Contains(',')
            ? DiagnosticsClientConnector.FromDiagnosticPort($"{socket},connect", CancellationToken.None).Result.Instance
            : new DiagnosticsClient(pid);
    }

    /// <summary>Unless the address ends in ",connect", this listens until a runtime connects or the recording is stopped.</summary>
    public static async Task<DiagnosticsClientConnector> ConnectAsync(string address, Task stop)
    {
        // The library replaces whatever has the name of a socket that it listens on.
        string[] parts = address.Split(',');
        if (!OperatingSystem.IsWindows() && !parts.Skip(1).Contains("connect", StringComparer.OrdinalIgnoreCase) && Path.Exists(parts[0]))
        {
            throw new PortException("The diagnostic port's file exists: add ,connect to reach a runtime that listens there, or remove the file.");
        }
        using var cancel = new CancellationTokenSource();
        Task<DiagnosticsClientConnector> connecting = DiagnosticsClientConnector.FromDiagnosticPort(address, cancel.Token);
        await Task.WhenAny(connecting, stop);
        await cancel.CancelAsync();
        await Task.WhenAny(connecting);
        return connecting is { IsCompletedSuccessfully: true, Result: not null } ? connecting.Result
            : throw new PortException(stop.IsCompleted
                ? "No runtime connected to the diagnostic port: start the program with DOTNET_DiagnosticPorts set to that address."
                : "The diagnostic port cannot be opened: give a short path or a pipe's name, followed by ,listen or ,connect.");
    }

    private static int IdOf(Process process)
    {
        using (process)
        {
            return process.Id;
        }
    }

    /// <summary>Unlike opening the pipe, this uses up no connection. A pipe that is busy times out.</summary>
    private static bool HasPipe(int pid) =>
        WaitNamedPipe($@"\\.\pipe\dotnet-diagnostic-{pid}", timeoutMs: 1) || Marshal.GetLastPInvokeError() == ErrorSemTimeout;

    [DllImport("kernel32", EntryPoint = "WaitNamedPipeW", CharSet = CharSet.Unicode, SetLastError = true)]
    private static extern bool WaitNamedPipe(string name, uint timeoutMs);
}
