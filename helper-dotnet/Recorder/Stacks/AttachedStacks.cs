using System.Diagnostics;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Reads a copy of a running process: on Linux our own, and on Windows one that the system makes.</summary>
internal static class AttachedStacks
{
    private static readonly TimeSpan RetryDelay = TimeSpan.FromMilliseconds(50);

    /// <summary>On macOS a process that was suspended stays so if its debugger is killed.</summary>
    public static StackReport Take(int pid, TimeSpan pauseLimit) => OperatingSystem.IsLinux() && Environment.Is64BitProcess ? CopiedStacks.Take(pid, pauseLimit)
        : OperatingSystem.IsWindows() ? ReadSnapshot(pid, pauseLimit)
        : throw new StacksException("this system has no safe way to pause it");

    private static StackReport ReadSnapshot(int pid, TimeSpan pauseLimit)
    {
        for (TimeSpan paused = default; ; Thread.Sleep(RetryDelay))
        {
            var clock = Stopwatch.StartNew();
            using var snapshot = new WindowsSnapshot(pid);
            TimeSpan pause = clock.Elapsed;
            paused += pause;
            using DataTarget clone = DataTarget.AttachToProcess(snapshot.ClonePid, suspend: false, RuntimeReader.Offline);
            using var target = new DataTarget(new CapturedReader(clone.DataReader) { Contexts = snapshot.ReadContexts() }, RuntimeReader.Offline);
            using ClrRuntime runtime = RuntimeReader.Open(target);
            // In the middle of a collection objects are on the move. All attempts together keep to the limit.
            if (paused + pause > pauseLimit || RuntimeReader.IsHeapStill(runtime))
            {
                return RuntimeReader.Read(runtime) with { PauseMs = paused.TotalMilliseconds };
            }
        }
    }
}
