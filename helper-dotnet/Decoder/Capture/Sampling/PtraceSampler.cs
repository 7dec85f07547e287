using System.Diagnostics;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.Capture.Unwinding;

namespace Dotflame.Decoder.Capture.Sampling;

/// <summary>At random moments, stops each thread that is on a core for as long as it takes to copy its stack.</summary>
internal sealed class PtraceSampler : LinuxSampler
{
    /// <summary>What was true of a thread when it was asked to stop.</summary>
    private sealed record Request(Watched Watched, long WokeAt, long AskedAt, long QueuedNs, long WeightTicks);

    public const string Engine = "ptrace";

    /// <summary>Of a program that fills many cores, only some threads are stopped each time, and weigh more.</summary>
    private const int MostStopsInStep = 8;

    /// <summary>The kernel takes a thread off its core a little before dotflame can read the clock.</summary>
    private const long SwitchNs = 30_000;
    private static readonly long StepTicks = Stopwatch.Frequency / 150;
    private readonly Dictionary<int, Request> requests = [];
    private readonly HashSet<LinuxThread> wereOnCore = [];
    private readonly List<Watched> ready = [];
    private Tracer? tracer;
    private long previousStep;
    private long nextStep;
    private (Registers Registers, bool IsInKernel, long At) stop;

    public PtraceSampler(int pid, LinuxMemory memory, LinuxThreads threads, AddedEvents events) : base(memory, threads, events)
    {
        if (!Tracer.IsAllowed(pid))
        {
            throw new SamplerException("The system refuses ptrace: record in a container with the capability SYS_PTRACE or PERFMON.");
        }
    }

    public override string Name => Engine;

    public override void Step()
    {
        if (tracer!.HeldCount > 0)
        {
            tracer.SetTimer(nextStep);
            tracer.Collect(nextStep, Copy, Add);
        }
        Libc.SleepUntil(nextStep);
        long wokeAt = Stopwatch.GetTimestamp();
        nextStep = wokeAt + Jittered(StepTicks);
        Threads.Refresh();
        // A thread that is on a core has either come there since the last step, or was there then.
        ready.Clear();
        ready.AddRange(Threads.Recent.Where(thread => thread.MovedAt >= previousStep || wereOnCore.Contains(thread)).Select(Watch)
            .Where(each => each.Thread.Turns != each.WaitsAfterTurn && !TryReadWait(each, out _)));
        wereOnCore.Clear();
        int oneIn = 1 + ready.Count / (MostStopsInStep + 1);
        foreach (Watched each in ready.Where(_ => Random.Shared.Next(oneIn) == 0))
        {
            var request = new Request(each, wokeAt, Stopwatch.GetTimestamp(), each.Thread.Times.RunQueueNs ?? 0, oneIn * StepTicks);
            if (tracer.TryStop(each.Thread.Tid, nextStep))
            {
                requests[each.Thread.Tid] = request;
            }
        }
        previousStep = wokeAt;
        tracer.Collect(nextStep, Copy, Add);
        if (tracer.HeldCount == 0)
        {
            LookAtWaitsIfDue();
        }
    }

    /// <summary>A thread that has still not stopped is let go by the kernel when the sampler's thread ends.</summary>
    public override void Stop()
    {
        long deadline = Stopwatch.GetTimestamp() + Stopwatch.Frequency;
        tracer?.SetTimer(deadline);
        tracer?.Collect(deadline, Copy, Add);
        tracer?.Dispose();
        base.Stop();
    }

    /// <summary>
    /// Asks for short turns on the core, which needs no right. Since Linux 6.12 such a thread gets the core as it wakes,
    /// and not when the running one gives it up, which would favour the places where that waits.
    /// </summary>
    public override unsafe void Start()
    {
        long* attributes = stackalloc long[] { 48, 0, 0, 100_000, 0, 0 };
        Libc.SystemCall(314, 274, 0, (long)attributes);
        tracer = new Tracer();
        LookAtWaitsIfDue();
    }

    private void Copy(int tid, in Registers registers, bool isInKernel)
    {
        Watched each = requests[tid].Watched;
        stop = (registers, isInKernel, Stopwatch.GetTimestamp());
        Threads.Read(each.Thread);
        Unwinder.Stack.Read(registers[Registers.Sp], each.StackTop);
    }

    /// <summary>A thread counts if it was on a core when the sampler woke, which its wait for one tells afterwards.</summary>
    private void Add(int tid)
    {
        requests.Remove(tid, out Request? request);
        LinuxThread thread = request!.Watched.Thread;
        if (thread.Times.RunQueueNs - request.QueuedNs <= stop.At - request.WokeAt + SwitchNs)
        {
            wereOnCore.Add(thread);
            AddRunning(thread.Times.Id, request.AskedAt, Walk(request.Watched, stop.Registers, stop.IsInKernel), request.WeightTicks);
        }
    }
}
