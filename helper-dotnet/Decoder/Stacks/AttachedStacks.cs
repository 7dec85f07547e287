using System.Diagnostics;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Reads a running process's memory: on Linux while it is held still, and on Windows from a snapshot that the system makes.</summary>
internal static class AttachedStacks
{
    private const int Attempts = 20;
    private static readonly TimeSpan RetryDelay = TimeSpan.FromMilliseconds(50);

    /// <summary>The search for awaits stops by itself at the limit. This is for a debugger's library that hangs.</summary>
    private static readonly TimeSpan Overrun = TimeSpan.FromSeconds(5);

    public static StackReport Take(int pid, TimeSpan pauseLimit)
    {
        // On macOS a process that was suspended stays so if its debugger is killed.
        Func<bool, StackReport?> attempt = OperatingSystem.IsLinux() ? isLast => ReadPaused(pid, pauseLimit, isLast)
            : OperatingSystem.IsWindows() ? isLast => ReadSnapshot(pid, isLast)
            : throw new StacksException("this system has no safe way to pause it");
        for (int left = Attempts; ; Thread.Sleep(RetryDelay))
        {
            if (attempt(--left == 0) is StackReport report)
            {
                return report;
            }
        }
    }

    /// <summary>Null in the middle of a collection, when objects are on the move.</summary>
    private static StackReport? ReadPaused(int pid, TimeSpan pauseLimit, bool isLast)
    {
        using DataTarget target = DataTarget.AttachToProcess(pid, suspend: false, RuntimeReader.Offline);
        using ClrRuntime runtime = RuntimeReader.Open(target);
        using var watchdog = new Timer(_ => Environment.Exit(1), null, pauseLimit + Overrun, Timeout.InfiniteTimeSpan);
        var clock = Stopwatch.StartNew();
        using PausedProcess paused = PausedProcess.Pause(pid);
        runtime.FlushCachedData();
        return RuntimeReader.IsHeapStill(runtime) || isLast ? RuntimeReader.Read(runtime, () => clock.Elapsed > pauseLimit) with { PauseMs = clock.Elapsed.TotalMilliseconds } : null;
    }

    private static StackReport? ReadSnapshot(int pid, bool isLast)
    {
        var clock = Stopwatch.StartNew();
        using DataTarget target = DataTarget.CreateSnapshotAndAttach(pid, RuntimeReader.Offline);
        double pauseMs = clock.Elapsed.TotalMilliseconds;
        using ClrRuntime runtime = RuntimeReader.Open(target);
        return RuntimeReader.IsHeapStill(runtime) || isLast ? RuntimeReader.Read(runtime, () => clock.Elapsed > RuntimeReader.LongestSearch) with { PauseMs = pauseMs } : null;
    }
}
