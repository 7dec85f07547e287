using System.Diagnostics;
using Dotflame.Decoder.Capture;
using Dotflame.Decoder.Capture.Clocks;
using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Has the runtime write a dump of itself, which needs no right to debug it, and reads that.</summary>
internal static class DumpedStacks
{
    /// <summary>The process stands still until all of its memory is written.</summary>
    private const long MostBytes = 2L << 30;
    private static readonly TimeSpan WriteLimit = TimeSpan.FromSeconds(60), UsualPause = TimeSpan.FromSeconds(2), RestTime = TimeSpan.FromMilliseconds(500);

    public static StackReport Take(int pid, TimeSpan pauseLimit)
    {
        if (OperatingSystem.IsWindows())
        {
            throw new StacksException("on Windows it needs the same rights as attaching");
        }
        using (var process = Process.GetProcessById(pid))
        {
            RequireRoom(process);
            RequireRest(process, pauseLimit);
            // So that the program is not paused for a dump that cannot be read. macOS does not list another process's libraries.
            if (OperatingSystem.IsLinux() && KernelFile.Text($"/proc/{pid}/maps") is string maps)
            {
                _ = DebuggingLibrary.Beside(maps.Split('\n').FirstOrDefault(line => line.EndsWith("/libcoreclr.so", StringComparison.Ordinal)) is string line ? line[line.IndexOf('/')..] : process.MainModule?.FileName ?? "/");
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
        return RuntimeReader.Read(runtime) with { PauseMs = pauseMs };
    }

    /// <summary>A program that hangs or idles does not feel the pause.</summary>
    private static void RequireRest(Process process, TimeSpan pauseLimit)
    {
        if (pauseLimit >= UsualPause)
        {
            return;
        }
        TimeSpan before = process.TotalProcessorTime;
        Thread.Sleep(RestTime);
        process.Refresh();
        if (process.TotalProcessorTime - before > RestTime / 25)
        {
            throw new StacksException("it is at work, and would be paused for a second or more; --source dump accepts that");
        }
    }

    private static void RequireRoom(Process process)
    {
        if (process.WorkingSet64 > MostBytes)
        {
            throw new StacksException($"it has more than {MostBytes >> 30} GB of memory, and would stand still for too long");
        }
        // A dump has the pages that were never used too, and reading those can make the program take them.
        long bytes = process.WorkingSet64 + process.PrivateMemorySize64;
        if (MemoryRoom.Of(process.Id) is Room memory && memory.Bytes < bytes)
        {
            throw new StacksException($"writing one can take {Room.Mb(bytes)} of memory, and {memory}");
        }
        // Twice, since the file must neither fill a disk nor, in a tmpfs, take the memory that was just counted.
        if (Room.InFolder(Path.GetTempPath(), "the temporary folder", process.Id) is Room folder && folder.Bytes < 2 * bytes)
        {
            throw new StacksException($"it needs {Room.Mb(2 * bytes)} for its file and a margin, and {folder}");
        }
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
