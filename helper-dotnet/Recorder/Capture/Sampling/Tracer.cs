using System.Diagnostics;
using System.Runtime.InteropServices;
using Dotflame.Decoder.Capture.Unwinding;

namespace Dotflame.Decoder.Capture.Sampling;

/// <summary>
/// Stops threads for a moment through ptrace(2). It traces a thread only from the request to stop until its registers and
/// stack are read, so signals do not pass through dotflame, and a debugger finds the thread free. If dotflame dies, the
/// kernel lets the thread go. All calls must come from one thread.
/// </summary>
internal sealed unsafe class Tracer : IDisposable
{
    /// <summary>The caller reads the stack here, while the thread stands still.</summary>
    public delegate void StopHandler(int tid, in Registers registers, bool isInKernel);

    private const int Detach = 17, GetRegisters = 0x4204, SetRegisters = 0x4205, Seize = 0x4206, Interrupt = 0x4207;
    private const int GeneralRegisters = 1, Rax = 10, OriginalRax = 15;
    private const int AnyChild = 0, OneChild = 1;
    private const int NoHang = 1, Stopped = 2, Exited = 4, Peek = 0x1000000, OwnTraceesOnly = 0x20000000, AllThreads = 0x40000000;
    private const int SigCont = 18;
    private readonly HashSet<int> held = [];
    private readonly int timer;

    /// <summary>A stop discards a SIGCONT that is pending, and with it that timer's later ones. This one is kept from going off until then.</summary>
    private readonly int reserve;
    private long reserveSetAt;

    /// <summary>
    /// A timer ends each wait. Its signal is SIGCONT, so that it also wakes a dotflame that was stopped while it held a thread.
    /// </summary>
    public Tracer()
    {
        // A signal interrupts a call only if it has a handler, and managed code cannot be one.
        Span<nint> action = stackalloc nint[32];
        action.Clear();
        action[0] = NativeLibrary.GetExport(NativeLibrary.GetMainProgramHandle(), "getpid");
        _ = SetHandler(SigCont, in action[0], 0);
        (timer, reserve) = (CreateTimer(), CreateTimer());
    }

    public int HeldCount => held.Count;

    /// <summary>The DWARF numbers of a user_regs_struct on x64.</summary>
    private static ReadOnlySpan<byte> Numbers => [15, 14, 13, 12, 6, 3, 11, 10, 9, 8, 0, 2, 1, 4, 5, 255, 16, 255, 255, 7];

    /// <summary>
    /// The calls on x64 that give EINTR after any stop and can be made again, as signal(7) lists them: epoll, semaphores,
    /// sigtimedwait, asynchronous I/O, and sockets with a time-out. The kernel itself restarts all others.
    /// </summary>
    private static ReadOnlySpan<long> CallsToRestart => [0, 1, 19, 20, 40, 42, 43, 44, 45, 46, 47, 65, 128, 208, 220, 232, 275, 281, 288, 299, 307, 426, 441];

    /// <summary>A filter of system calls refuses every request, where the kernel would say that the thread is not traced.</summary>
    public static bool IsAllowed(int pid) => Request(Interrupt, pid, 0, 0) < 0 && Libc.Error == Libc.NoSuchProcess;

    /// <summary>False if the thread is gone, still held, or a debugger's.</summary>
    public bool TryStop(int tid, long deadline)
    {
        if (held.Count == 0)
        {
            SetTimer(deadline);
        }
        if (deadline - reserveSetAt > Stopwatch.Frequency / 10)
        {
            Set(reserve, (reserveSetAt = deadline) + Stopwatch.Frequency / 2, everyNs: 500_000_000);
        }
        if (held.Contains(tid) || Request(Seize, tid, 0, 0) < 0)
        {
            return false;
        }
        _ = Request(Interrupt, tid, 0, 0);
        return held.Add(tid);
    }

    /// <summary>Handles and lets go each thread that stops before the deadline. One that waits for a core may stop only later.</summary>
    public void Collect(long deadline, StopHandler handle, Action<int> released)
    {
        // The state is only peeked at: a signal that had been taken would be lost if dotflame died before passing it on.
        while (held.Count > 0 && Libc.WaitId(AnyChild, 0, out Libc.ChildState state, Stopped | Exited | Peek | OwnTraceesOnly | AllThreads | (Stopwatch.GetTimestamp() < deadline ? 0 : NoHang)) is int result)
        {
            if (result < 0 && Libc.Error != Libc.Interrupted)
            {
                held.Clear();
            }
            else if (result == 0 && state.Pid == 0)
            {
                SetTimer(Stopwatch.GetTimestamp() + Stopwatch.Frequency / 10);
                return;
            }
            else if (result == 0)
            {
                Release(state, handle, released);
            }
        }
        SetTimer(0);
    }

    /// <summary>Must come before the next <see cref="Collect"/> where threads are still held.</summary>
    /// <remarks>It repeats, since it may go off just before the wait begins.</remarks>
    public void SetTimer(long stopwatch) => Set(timer, stopwatch, everyNs: stopwatch == 0 ? 0 : 2_000_000);

    public void Dispose() => Array.ForEach([timer, reserve], each => Libc.SystemCall(226, 111, each)); // timer_delete

    private static int CreateTimer()
    {
        const int ToThread = 4;
        int* notice = stackalloc int[16] { 0, 0, SigCont, ToThread, (int)Libc.SystemCall(186, 178), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 }; // gettid
        int id;
        return Libc.SystemCall(222, 107, Libc.Monotonic, (long)notice, (long)&id) == 0 ? id : throw new InvalidOperationException("No timer is left."); // timer_create
    }

    private static void Set(int id, long stopwatch, long everyNs)
    {
        const int Absolute = 1;
        Libc.TimeSpec* times = stackalloc Libc.TimeSpec[] { Libc.TimeSpec.Of(everyNs), Libc.TimeSpec.Of(stopwatch) };
        Libc.SystemCall(223, 110, id, Absolute, (long)times); // timer_settime
    }

    private void Release(Libc.ChildState state, StopHandler handle, Action<int> released)
    {
        int tid = state.Pid;
        if (state.HasEnded)
        {
            _ = Libc.WaitId(OneChild, tid, out Libc.ChildState ended, Exited | OwnTraceesOnly | AllThreads);
            LaunchedProgram.NoteEnd(ended);
            held.Remove(tid);
            return;
        }
        // A status above 255 is the stop that was asked for. Any other is a signal on its way, which the thread must still get.
        int signal = state.Status > 255 ? 0 : state.Status;
        bool isRead = false;
        try
        {
            Span<ulong> words = stackalloc ulong[Registers.IsArm ? 34 : 27];
            if (isRead = Transfer(GetRegisters, tid, GeneralRegisters, MemoryMarshal.AsBytes(words)))
            {
                // The number of the system call that the thread is leaving, or -1. Arm has forgotten it by now.
                long call = Registers.IsArm ? -1 : (long)words[OriginalRax];
                RestartCall(tid, call, words);
                handle(tid, Registers.From(words, Numbers), isInKernel: call >= 0);
            }
        }
        finally
        {
            // This fails only for a thread that is being killed, whose end is then still to be collected.
            if (Request(Detach, tid, 0, signal) == 0)
            {
                held.Remove(tid);
            }
        }
        if (isRead)
        {
            released(tid);
        }
    }

    /// <summary>A thread that was just beginning to wait must not see the call fail.</summary>
    private static void RestartCall(int tid, long call, Span<ulong> words)
    {
        // With ERESTARTNOHAND the kernel makes the call again, unless a signal's handler runs first.
        const long RestartUnlessHandled = -514;
        if ((long)words[Rax] == -Libc.Interrupted && CallsToRestart.Contains(call))
        {
            words[Rax] = unchecked((ulong)RestartUnlessHandled);
            Transfer(SetRegisters, tid, GeneralRegisters, MemoryMarshal.AsBytes(words));
        }
    }

    private static bool Transfer(int request, int tid, int set, Span<byte> bytes)
    {
        fixed (byte* start = bytes)
        {
            nint* piece = stackalloc nint[] { (nint)start, bytes.Length };
            return Request(request, tid, set, (nint)piece) == 0;
        }
    }

    [DllImport("libc", EntryPoint = "ptrace", SetLastError = true)]
    private static extern nint Request(int request, int tid, nint address, nint data);

    [DllImport("libc", EntryPoint = "sigaction")]
    private static extern int SetHandler(int signal, in nint action, nint old);
}
