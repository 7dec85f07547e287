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
    /// <summary><paramref name="WasOnCore"/> is asked once the thread has stopped.</summary>
    private sealed record Request(WatchedThread Watched, long AskedAt, long WeightTicks, Func<bool> WasOnCore);

    public const string Engine = "ptrace";

    /// <summary>Of a program that fills many cores, only some threads are stopped each time, and weigh more.</summary>
    private const int MostStopsInStep = 8;

    /// <summary>The kernel takes a thread off its core a little before dotflame can read the clock.</summary>
    private const long SwitchNs = 10_000;
    private const long ShortestPeriodNs = 9_000_000;

    /// <summary>A thread with turns this short has left its core before it can be stopped, and its time lies around its waits.</summary>
    private const long ShortestCaughtTurnNs = 15_000;
    private const int RestlessTriesInStep = 4;
    private readonly Budget stepping = new(parts: 50);
    private readonly Dictionary<int, Request> requests = [];
    private readonly List<WatchedThread> running = [];
    private readonly CoreRota rota = new();
    private Tracer? tracer;
    private long previousStep;
    private long nextStep;
    private long stepNs = ShortestPeriodNs;
    private (Registers Registers, bool IsInKernel, long At) stop;

    public PtraceSampler(int pid, LinuxMemory memory, LinuxThreads threads, AddedEvents events) : base(memory, threads, events)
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
        SampleRestless();
        Libc.SleepUntil(nextStep);
        long wokeAt = Stopwatch.GetTimestamp();
        long weightNs = (long)(stepNs / rota.SeenShare);
        stepping.End();
        stepNs = Math.Max(stepping.RestNs, (long)(ShortestPeriodNs * rota.SeenShare));
        nextStep = wokeAt + Jittered(stepNs);
        Threads.Refresh();
        // A thread that is on a core has either come there since the last step, or was there then.
        running.Clear();
        foreach (WatchedThread each in Threads.Recent.Select(Watch).Where(each => each.Thread.MovedAt >= previousStep || each.WasOnCore))
        {
            bool wasRestless = each.IsRestless && !rota.IsAlone;
            each.PassStep();
            if (!wasRestless && each.Thread.Turns != each.WaitsAfterTurn && !each.TryReadWait(out _))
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
                (long askedAt, long? queuedNs) = (Stopwatch.GetTimestamp(), thread.Times.RunQueueNs);
                requests[thread.Tid] = new Request(each, askedAt, oneIn * weightNs, () => RanAt(wokeAt, askedAt, thread.Times.RunQueueNs - queuedNs));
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
    /// Finding out who is on a core takes as long as a restless thread's turn, and meanwhile it runs out of the work that the
    /// sampler's core would have fed it. So one such thread is drawn beforehand, by its share of their time, and stopped at once.
    /// </summary>
    private void SampleRestless()
    {
        WatchedThread[] restless = [.. Threads.Recent.Select(Watch).Where(each => each.IsRestless && each.Thread.MovedAt >= previousStep && !rota.IsAlone)];
        (double totalNs, long from) = (restless.Sum(each => each.UsualRanNs), Stopwatch.GetTimestamp());
        for (int attempt = 1; attempt <= RestlessTriesInStep && restless.Length > 0 && tracer!.HeldCount == 0; attempt++)
        {
            double leftNs = Random.Shared.NextDouble() * totalNs;
            WatchedThread drawn = restless.FirstOrDefault(each => (leftNs -= each.UsualRanNs) <= 0) ?? restless[^1];
            LinuxThread thread = drawn.Thread;
            Libc.SleepUntil(from + (nextStep - from) * attempt / (RestlessTriesInStep + 1));
            if (!drawn.TryReadWait(out _) && Threads.Read(thread) && tracer.TryStop(thread.Tid, nextStep))
            {
                (long turn, double weightNs) = (thread.Turns, stepNs / rota.SeenShare / RestlessTriesInStep * totalNs / drawn.UsualRanNs);
                requests[thread.Tid] = new Request(drawn, Stopwatch.GetTimestamp(), (long)weightNs, () => thread.Turns == turn || drawn.UsualRanNs < ShortestCaughtTurnNs * drawn.UsualTurns);
                tracer.Collect(nextStep, Copy, Add);
            }
        }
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
    private bool RanAt(long wokeAt, long askedAt, long? queuedNs) => queuedNs <= stop.At - wokeAt + SwitchNs && (!rota.IsAlone || queuedNs >= askedAt - wokeAt);

    private void Add(int tid)
    {
        if (requests.Remove(tid, out Request? request) && request.WasOnCore())
        {
            AddRunning(request.Watched.Thread.Times.Id, request.AskedAt, Walk(request.Watched, stop.Registers, stop.IsInKernel), request.WeightTicks);
        }
    }
}
