using System.Diagnostics;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.Capture.Unwinding;

namespace Dotflame.Decoder.Capture.Sampling;

/// <summary>
/// At random moments, stops each thread that is on a core for as long as it takes to copy its stack. A thread that is
/// only ready to run is left alone: it stands where it last woke or yielded, which is not where its time goes.
/// </summary>
internal sealed class PtraceSampler : LinuxSampler
{
    /// <summary>What was true of a thread when it was asked to stop.</summary>
    private sealed record Request(WatchedThread Watched, long WokeAt, long AskedAt, long QueuedNs, long WeightTicks);

    public const string Engine = "ptrace";

    /// <summary>Of a program that fills many cores, only some threads are stopped each time, and weigh more.</summary>
    private const int MostStopsInStep = 8;

    /// <summary>The kernel takes a thread off its core a little before dotflame can read the clock.</summary>
    private const long SwitchNs = 10_000;
    private const long ShortestPeriodNs = 9_000_000;
    private readonly Budget stepping = new(parts: 50);
    private readonly Dictionary<int, Request> requests = [];
    private readonly List<WatchedThread> running = [];
    private readonly CoreRota rota = new();
    private Tracer? tracer;
    private long previousStep;
    private long nextStep;
    private long stepNs = ShortestPeriodNs;
    private (Registers Registers, bool IsInKernel, long At) stop;

    public PtraceSampler(int pid, LinuxMemory memory, LinuxThreads threads, AddedEvents events, int sparing) : base(memory, threads, events, sparing)
    {
        if (!Tracer.IsAllowed(pid))
        {
            throw new SamplerException("The system refuses ptrace: record in a container with the capability SYS_PTRACE or PERFMON.");
        }
    }

    public override string Name => Engine;

    public override void Start()
    {
        CoreRota.AskForShortTurns();
        tracer = new Tracer();
        LookAtWaitsIfDue();
        stepping.Begin();
    }

    public override void Step()
    {
        if (tracer!.HeldCount > 0)
        {
            tracer.SetTimer(nextStep);
            tracer.Collect(nextStep, Copy, Add);
        }
        rota.Turn();
        Libc.SleepUntil(nextStep);
        long wokeAt = Stopwatch.GetTimestamp();
        long weightNs = (long)(stepNs / rota.SeenShare);
        stepping.End();
        stepNs = Sparing * Math.Max(stepping.RestNs, (long)(ShortestPeriodNs * rota.SeenShare));
        nextStep = wokeAt + Jittered(stepNs);
        Threads.Refresh();
        // A thread that is on a core has either come there since the last step, or was there then.
        running.Clear();
        foreach (WatchedThread each in Threads.Recent.Select(Watch).Where(each => each.Thread.MovedAt >= previousStep || each.WasOnCore))
        {
            each.WasOnCore = false;
            if (each.Thread.Turns != each.WaitsAfterTurn && !each.TryReadWait(out _))
            {
                running.Add(each);
            }
        }
        int oneIn = 1 + running.Count / (MostStopsInStep + 1);
        foreach (WatchedThread each in running.Where(_ => Random.Shared.Next(oneIn) == 0))
        {
            LinuxThread thread = each.Thread;
            each.WasOnCore = rota.IsAlone || IsOnCore(each);
            if (each.WasOnCore && tracer.TryStop(thread.Tid, nextStep))
            {
                requests[thread.Tid] = new Request(each, wokeAt, Stopwatch.GetTimestamp(), thread.Times.RunQueueNs ?? 0, oneIn * weightNs);
                tracer.Collect(nextStep, Copy, Add);
            }
        }
        previousStep = wokeAt;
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
    /// Such a thread has come onto a core once more than it has left one. Some kernels miss an arrival now and then, so
    /// the least difference so far stands for none.
    /// </summary>
    private bool IsOnCore(WatchedThread each)
    {
        if (each.ReadDepartures() is not long departures || !Threads.Read(each.Thread))
        {
            return false;
        }
        long surplus = each.Thread.Turns - departures;
        each.LeastSurplus = Math.Min(each.LeastSurplus, surplus);
        return surplus > each.LeastSurplus;
    }

    private void Copy(int tid, in Registers registers, bool isInKernel)
    {
        WatchedThread each = requests[tid].Watched;
        stop = (registers, isInKernel, Stopwatch.GetTimestamp());
        Threads.Read(each.Thread);
        Unwinder.Stack.Read(registers[Registers.Sp], each.StackTop);
    }

    /// <summary>
    /// A thread that has begun to wait by the time it stops counts there, and so stands in for the start of its turn, which is
    /// missed by as much. With only one core, the thread counts whose core the sampler took: it has been queued since then.
    /// </summary>
    private void Add(int tid)
    {
        requests.Remove(tid, out Request? request);
        LinuxThread thread = request!.Watched.Thread;
        long? queuedNs = thread.Times.RunQueueNs - request.QueuedNs;
        if (queuedNs <= stop.At - request.WokeAt + SwitchNs && (!rota.IsAlone || queuedNs >= request.AskedAt - request.WokeAt))
        {
            AddRunning(thread.Times.Id, request.AskedAt, Walk(request.Watched, stop.Registers, stop.IsInKernel), request.WeightTicks);
        }
    }
}
