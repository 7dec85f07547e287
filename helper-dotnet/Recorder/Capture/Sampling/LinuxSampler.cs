using System.Diagnostics;
using System.Runtime.InteropServices;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.Capture.Unwinding;

namespace Dotflame.Decoder.Capture.Sampling;

/// <summary>
/// What both engines on Linux share: the stacks of waiting threads. The kernel tells where such a thread stands without
/// waking it, and its stack holds until its clock moves.
/// </summary>
internal abstract class LinuxSampler : Sampler
{
    /// <summary>A program that leaves most cores idle is told by its waits, and loses nothing to more looks at them.</summary>
    private const int LooksWhenQuiet = 4;
    private const double QuietShareOfCores = 1 / 3.0, LoadMemoryNs = 2e9;
    private readonly Budget looking = new(parts: 200);
    private readonly Dictionary<LinuxThread, WatchedThread> watched = [];
    private long nextLookAt;
    private (long At, long UsedNs)? lastLook;
    private double usualCores;

    protected LinuxSampler(LinuxMemory memory, LinuxThreads threads, AddedEvents events, int sparing) : base(memory, events)
    {
        (Threads, Sparing) = (threads, sparing);
        threads.Ended += thread =>
        {
            watched.Remove(thread, out WatchedThread? gone);
            gone?.Dispose();
            AddEnd(thread.Times.Id);
        };
    }

    protected LinuxThreads Threads { get; }

    /// <summary>It samples this many times as seldom as usual.</summary>
    protected int Sparing { get; }

    public static Sampler Open(string wanted, int pid, LinuxThreads threads, AddedEvents events, int sparing)
    {
        const int ClassOffset = 4, MachineOffset = 18, X64 = 62, Arm64 = 183;
        var memory = new LinuxMemory(pid);
        ulong header = memory.FirstAddress;
        if (memory.Read<uint>(header) == 0)
        {
            throw new SamplerException(KernelFile.Text("/proc/sys/kernel/yama/ptrace_scope")?.Trim() == "1"
                ? "The system lets a program be read only by the one that launched it (kernel.yama.ptrace_scope is 1): record with -- COMMAND, or as root."
                : "The system does not let dotflame read this process: record as root, and in a container also with the capability SYS_PTRACE.");
        }
        if (RuntimeInformation.ProcessArchitecture is not (Architecture.X64 or Architecture.Arm64)
            || (memory.Read<uint>(header) == ElfImage.Magic && (memory.Read<byte>(header + ClassOffset), memory.Read<ushort>(header + MachineOffset)) != (2, Registers.IsArm ? Arm64 : X64)))
        {
            throw new SamplerException("The exact sampler needs the program and dotflame to run as x64, or both as arm64: record such a build.");
        }
        if (!threads.HasSchedstat || KernelFile.Text($"/proc/{pid}/syscall") is null)
        {
            throw new SamplerException("This kernel does not tell what each thread does (/proc/PID/schedstat and syscall): record on an ordinary Linux kernel.");
        }
        try
        {
            return wanted == PtraceSampler.Engine ? new PtraceSampler(pid, memory, threads, events, sparing) : new PerfSampler(pid, memory, threads, events, sparing);
        }
        catch (SamplerException) when (wanted == "auto" && !Registers.IsArm)
        {
            // On Arm a call that the stop made fail cannot be restarted, so ptrace has to be asked for.
            return new PtraceSampler(pid, memory, threads, events, sparing);
        }
    }

    public override void Dispose()
    {
        foreach (WatchedThread each in watched.Values)
        {
            each.Dispose();
        }
    }

    protected WatchedThread Watch(LinuxThread thread) => CollectionsMarshal.GetValueRefOrAddDefault(watched, thread, out _) ??= new WatchedThread(thread);

    protected ulong[] Walk(WatchedThread each, in Registers registers, bool isInKernel)
    {
        ulong[] stack = Unwinder.Walk(registers, isInKernel);
        each.StackTop = Unwinder.Top == 0 ? each.StackTop : Unwinder.Top;
        return stack;
    }

    /// <summary>The threads must just have been refreshed. Where many of them wake, this looks less often.</summary>
    protected void LookAtWaitsIfDue()
    {
        long now = Stopwatch.GetTimestamp();
        if (now < nextLookAt)
        {
            return;
        }
        looking.Begin();
        foreach (LinuxThread thread in Threads.Recent)
        {
            LookAt(Watch(thread));
        }
        looking.End();
        if (lastLook is (long at, long usedNs))
        {
            usualCores += (Threads.UsedNs - usedNs - usualCores * (now - at)) / Math.Max(LoadMemoryNs, now - at);
        }
        lastLook = (now, Threads.UsedNs);
        nextLookAt = now + Jittered(RestOf(looking));
    }

    protected long RestOf(Budget budget) => Sparing * budget.RestNs / (usualCores < QuietShareOfCores * Environment.ProcessorCount ? LooksWhenQuiet : 1);

    private void LookAt(WatchedThread each)
    {
        const int MostTries = 2;
        LinuxThread thread = each.Thread;
        for (int attempt = 0; attempt < MostTries && thread.Turns != each.WaitsAfterTurn; attempt++)
        {
            (long turn, long now) = (thread.Turns, Stopwatch.GetTimestamp());
            if (!each.TryReadWait(out Registers registers))
            {
                break;
            }
            Unwinder.Stack.Read(registers[Registers.Sp], each.StackTop);
            // A thread that has run since its clock was read may have changed its stack.
            if (Threads.Read(thread) && thread.Turns == turn)
            {
                each.WaitsAfterTurn = turn;
                AddWaiting(thread.Times.Id, now, Walk(each, registers, isInKernel: false));
            }
        }
        if (each.WaitsAfterTurn >= 0 && thread.Turns != each.WaitsAfterTurn)
        {
            each.WaitsAfterTurn = -1;
            AddWoke(thread.Times.Id, Stopwatch.GetTimestamp());
        }
    }
}
