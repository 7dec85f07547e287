using System.Diagnostics;
using Dotflame.Decoder.Capture;
using Dotflame.Decoder.Dumps;
using Dotflame.Decoder.Reach;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Reads a running program through a dump that is not kept.</summary>
internal static class DumpedProcess
{
    /// <summary>The process stands still until all of its memory is written.</summary>
    private const long MostBytes = 2L << 30;
    private static readonly TimeSpan WriteLimit = TimeSpan.FromSeconds(60), UsualPause = TimeSpan.FromSeconds(2), RestTime = TimeSpan.FromMilliseconds(500);

    public static T Read<T>(int pid, TimeSpan pauseLimit, Func<Moment, T> read)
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
            RequireRest(process, pauseLimit);
            // So that the program is not paused for a dump that cannot be read.
            _ = DebuggingLibrary.BesideMappedRuntime(pid);
        }
        var clock = Stopwatch.StartNew();
        using FileStream dump = (Container.IsForeign(pid) ? DumpWriter.WriteInItsFolderAsync(pid, WriteLimit) : WriteInOurFolderAsync(pid)).GetAwaiter().GetResult();
        TimeSpan pause = clock.Elapsed;
        using DataTarget file = DataTarget.LoadDump("dump", dump, leaveOpen: true, TrustedRuntimes.Options);
        using var target = new DataTarget(new ContextReader(file.DataReader), TrustedRuntimes.Options);
        using ClrRuntime runtime = DebuggingLibrary.Of(target, pid).Open(target);
        return read(new Moment(runtime, pause));
    }

    private static async Task<FileStream> WriteInOurFolderAsync(int pid)
    {
        DumpWriter.RequireRoom(pid, Path.GetTempPath(), "the temporary folder");
        string path = Path.GetTempFileName();
        var dump = new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete, 1 << 16, FileOptions.DeleteOnClose);
        // A file without a name goes with the last process that has it open, even with one that is killed.
        if (OperatingSystem.IsLinux())
        {
            File.Delete(path);
            path = $"/proc/{Environment.ProcessId}/fd/{dump.SafeFileHandle.DangerousGetHandle()}";
        }
        try
        {
            await DumpWriter.WriteAsync(pid, path, WriteLimit);
            return dump;
        }
        catch
        {
            await dump.DisposeAsync();
            throw;
        }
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
}
