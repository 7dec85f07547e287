using System.Diagnostics;
using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Has the runtime write a dump of itself, which needs no right to debug it, and reads that.</summary>
internal static class DumpedStacks
{
    /// <summary>The process stands still until all of its memory is written.</summary>
    private const long MostBytes = 2L << 30;
    private static readonly TimeSpan WriteLimit = TimeSpan.FromSeconds(60);

    public static StackReport Take(int pid)
    {
        if (OperatingSystem.IsWindows())
        {
            throw new StacksException("on Windows it needs the same rights as attaching");
        }
        using (var process = Process.GetProcessById(pid))
        {
            if (process.WorkingSet64 > MostBytes)
            {
                throw new StacksException($"it has more than {MostBytes >> 30} GB of memory, and would stand still for too long");
            }
        }
        string path = Path.GetTempFileName();
        using var dump = new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete, 1 << 16, FileOptions.DeleteOnClose);
        // A file without a name goes with the last process that has it open, even with one that is killed.
        if (OperatingSystem.IsLinux())
        {
            File.Delete(path);
            path = $"/proc/{Environment.ProcessId}/fd/{dump.SafeFileHandle.DangerousGetHandle()}";
        }
        var clock = Stopwatch.StartNew();
        Write(pid, path);
        double pauseMs = clock.Elapsed.TotalMilliseconds;
        using DataTarget target = DataTarget.LoadDump("dump", dump, leaveOpen: true, RuntimeReader.Offline);
        using ClrRuntime runtime = RuntimeReader.Open(target);
        return RuntimeReader.Read(runtime, () => clock.Elapsed > RuntimeReader.LongestSearch) with { PauseMs = pauseMs };
    }

    private static void Write(int pid, string path)
    {
        using var limit = new CancellationTokenSource(WriteLimit);
        try
        {
            new DiagnosticsClient(pid).WriteDumpAsync(DumpType.WithHeap, path, WriteDumpFlags.None, limit.Token).GetAwaiter().GetResult();
        }
        catch (Exception error) when (error is DiagnosticsClientException or OperationCanceledException)
        {
            throw new StacksException("its runtime could not write one");
        }
    }
}
