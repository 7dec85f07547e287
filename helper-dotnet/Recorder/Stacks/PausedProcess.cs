using System.Diagnostics;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Dotflame.Decoder.Stacks;

/// <summary>
/// Holds a Linux process still. PTRACE_ATTACH, which ClrMD would use, sends a SIGSTOP that outlives a tracer that is killed.
/// PTRACE_SEIZE sends none: the kernel lets every thread go when the tracing thread ends, however it ends.
/// </summary>
internal sealed class PausedProcess
{
    public const string NotAllowed = "a debugger is attached, or the system denies ptrace: root, or in a container the capability SYS_PTRACE, would allow it";

    private const int Detach = 17, GetRegisters = 0x4204, Seize = 0x4206, Interrupt = 0x4207;
    private const int AllThreadsWithoutBlocking = 0x40000001;
    private const int GeneralRegisters = 1;
    private const int NoSuchProcess = 3;

    /// <summary>A thread needs a turn on a processor to stop, which takes a while on a busy machine.</summary>
    private static readonly TimeSpan LeastStopLimit = TimeSpan.FromMilliseconds(100);

    /// <summary>Each thread, with the signal that it was about to get when it stopped.</summary>
    private readonly Dictionary<int, int> signals = [];
    private readonly Stopwatch clock = new();

    /// <summary>
    /// Runs the work with each thread's registers, and a test for whether it must end to keep within <paramref name="limit"/>. Returns the length of the pause.
    /// It traces from a thread of its own, whose end also frees a thread that was too slow to stop and so cannot be detached.
    /// </summary>
    public static TimeSpan Hold(int pid, TimeSpan limit, Action<Dictionary<int, ulong[]>, Func<bool>> work)
    {
        var paused = new PausedProcess();
        ExceptionDispatchInfo? failure = null;
        var tracer = new Thread(() =>
        {
            try
            {
                // A thread may start another before it stops.
                while (paused.StopNewThreads(pid, limit / 2 > LeastStopLimit ? limit / 2 : LeastStopLimit))
                {
                }
                // Letting go takes time too.
                TimeSpan end = limit - TimeSpan.FromTicks(Math.Min(paused.clock.Elapsed.Ticks, limit.Ticks / 5));
                work(paused.ReadRegisters(), () => paused.clock.Elapsed > end);
            }
            catch (Exception error)
            {
                failure = ExceptionDispatchInfo.Capture(error);
            }
            paused.Release();
        });
        tracer.Start();
        tracer.Join();
        failure?.Throw();
        return paused.clock.Elapsed;
    }

    private void Release()
    {
        foreach ((int thread, int signal) in signals)
        {
            Ptrace(Detach, thread, 0, signal);
        }
        clock.Stop();
    }

    private unsafe Dictionary<int, ulong[]> ReadRegisters()
    {
        var registers = new Dictionary<int, ulong[]>();
        foreach (int thread in signals.Keys)
        {
            ulong[] words = new ulong[ThreadContexts.Words];
            fixed (ulong* into = words)
            fixed (nint* vector = new[] { (nint)into, words.Length * sizeof(ulong) })
            {
                if (Ptrace(GetRegisters, thread, GeneralRegisters, (nint)vector) == 0)
                {
                    registers[thread] = words;
                }
            }
        }
        return registers;
    }

    private bool StopNewThreads(int pid, TimeSpan stopLimit)
    {
        var stopping = new List<int>();
        foreach (int thread in Directory.GetDirectories($"/proc/{pid}/task").Select(path => int.Parse(Path.GetFileName(path))).Where(id => signals.TryAdd(id, 0)))
        {
            clock.Start();
            if (Ptrace(Seize, thread, 0, 0) == 0 && Ptrace(Interrupt, thread, 0, 0) == 0)
            {
                stopping.Add(thread);
            }
            // A thread that is ending refuses too.
            else if (thread == pid && Marshal.GetLastPInvokeError() != NoSuchProcess)
            {
                throw new StacksException(NotAllowed);
            }
        }
        bool foundAny = stopping.Count > 0;
        // One that waits for a dead disk never stops. It changes nothing meanwhile, and has no stack in the result.
        for (stopping.RemoveAll(HasStopped); stopping.Count > 0 && clock.Elapsed < stopLimit; stopping.RemoveAll(HasStopped))
        {
            Thread.Yield();
        }
        return foundAny;
    }

    private bool HasStopped(int thread)
    {
        int result = WaitPid(thread, out int status, AllThreadsWithoutBlocking);
        bool isSignalStop = result > 0 && (status & 0xFF) == 0x7F && status >> 16 == 0;
        signals[thread] = isSignalStop ? (status >> 8) & 0xFF : 0;
        return result != 0;
    }

    [DllImport("libc", EntryPoint = "ptrace", SetLastError = true)]
    private static extern nint Ptrace(nint request, int thread, nint address, nint data);

    [DllImport("libc", EntryPoint = "waitpid")]
    private static extern int WaitPid(int thread, out int status, int options);
}
