using System.Diagnostics;
using System.Runtime.InteropServices;

namespace Dotflame.Decoder.Stacks;

/// <summary>
/// Holds a Linux process still. PTRACE_ATTACH, which ClrMD would use, sends a SIGSTOP that outlives a tracer that is killed.
/// PTRACE_SEIZE sends none: the kernel lets every thread go when the tracing thread ends, however it ends.
/// </summary>
internal sealed class PausedProcess : IDisposable
{
    public const string NotAllowed = "the system does not let this user debug it, or a debugger is attached already";

    private const int Detach = 17, Seize = 0x4206, Interrupt = 0x4207;
    private const int AllThreadsWithoutBlocking = 0x40000001;
    private const int NoSuchProcess = 3;
    private static readonly TimeSpan StopLimit = TimeSpan.FromSeconds(1);

    /// <summary>Each thread, with the signal that it was about to get when it stopped.</summary>
    private readonly Dictionary<int, int> signals = [];

    public static PausedProcess Pause(int pid)
    {
        var paused = new PausedProcess();
        try
        {
            // A thread may start another before it stops.
            while (paused.StopNewThreads(pid))
            {
            }
            return paused;
        }
        catch
        {
            paused.Dispose();
            throw;
        }
    }

    public void Dispose()
    {
        foreach ((int thread, int signal) in signals)
        {
            Ptrace(Detach, thread, 0, signal);
        }
        signals.Clear();
    }

    private bool StopNewThreads(int pid)
    {
        var stopping = new List<int>();
        foreach (int thread in Directory.GetDirectories($"/proc/{pid}/task").Select(path => int.Parse(Path.GetFileName(path))).Where(id => signals.TryAdd(id, 0)))
        {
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
        for (var clock = Stopwatch.StartNew(); stopping.Count > 0 && clock.Elapsed < StopLimit; Thread.Yield())
        {
            stopping.RemoveAll(HasStopped);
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
