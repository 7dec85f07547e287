using System.Diagnostics;
using Dotflame.Decoder.Dumps;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Reads a copy of a running process: on Linux our own, and on Windows one that the system makes.</summary>
internal static class AttachedProcess
{
    private static readonly TimeSpan RetryDelay = TimeSpan.FromMilliseconds(50);

    /// <summary>On macOS a process that was suspended stays so if its debugger is killed.</summary>
    public static T Read<T>(int pid, TimeSpan pauseLimit, bool needsAll, Func<Moment, T> read) => OperatingSystem.IsLinux() && Environment.Is64BitProcess ? CopiedProcess.Read(pid, pauseLimit, needsAll, read)
        : OperatingSystem.IsWindows() ? ReadSnapshot(pid, pauseLimit, read)
        : throw new StacksException("this system has no safe way to pause it");

    private static T ReadSnapshot<T>(int pid, TimeSpan pauseLimit, Func<Moment, T> read)
    {
        for (TimeSpan paused = default; ; Thread.Sleep(RetryDelay))
        {
            var clock = Stopwatch.StartNew();
            using var snapshot = new WindowsSnapshot(pid);
            TimeSpan pause = clock.Elapsed;
            paused += pause;
            using DataTarget clone = DataTarget.AttachToProcess(snapshot.ClonePid, suspend: false, TrustedRuntimes.Options);
            using var target = new DataTarget(new ContextReader(clone.DataReader) { Contexts = snapshot.ReadContexts() }, TrustedRuntimes.Options);
            using ClrRuntime runtime = DebuggingLibrary.Of(target, pid).Open(target);
            // In the middle of a collection objects are on the move. All attempts together keep to the limit.
            if (paused + pause > pauseLimit || RuntimeReader.IsHeapStill(runtime))
            {
                return read(new Moment(runtime, paused));
            }
        }
    }
}
