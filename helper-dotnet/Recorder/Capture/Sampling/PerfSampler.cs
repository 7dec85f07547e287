using System.Diagnostics;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Capture.Sampling;

/// <summary>Has the kernel sample each thread as it uses the processor.</summary>
internal sealed class PerfSampler(int pid, LinuxMemory memory, LinuxThreads threads, AddedEvents events, int sparing) : LinuxSampler(memory, threads, events, sparing)
{
    /// <summary>Of a program that fills many cores, only some samples are kept, and weigh more.</summary>
    private const double MostSamplesPerNs = 1500e-9;
    private const long ShortestStepNs = 8_000_000;

    /// <summary>Just off 4 ms and 1 ms, so that they do not keep step with the program's timers.</summary>
    private const long SteadyPeriodNs = 4_013_000, BurstPeriodNs = 997_000;

    /// <summary>
    /// The kernel sets a timer each time that a thread gets or leaves a core, which takes microseconds in a virtual machine.
    /// Past this many turns, the timers run faster, but only for one part of each step.
    /// </summary>
    private const double MostTurnsPerNs = 8000e-9;
    private const int PartsOfStep = 8;
    private readonly Budget stepping = new(parts: 200);
    private PerfEvents timers = new(threads, sparing * SteadyPeriodNs);
    private bool isInBursts;
    private bool hasTriedBursts;
    private double sampledShare = 1;
    private double usualTurnsPerNs;
    private long turns;
    private double usualSamplesPerNs;
    private int samples;

    public override string Name => "perf";

    /// <summary>What the kernel has sampled before the recording began is passed over.</summary>
    public override void Start()
    {
        timers.Drain((_, _) => { });
        LookAtWaitsIfDue();
    }

    public override void Step()
    {
        long start = Stopwatch.GetTimestamp();
        stepping.Begin();
        int parts = Sparing * PartsOfStep;
        long longestNs = timers.LongestRestNs * (isInBursts ? parts : 1);
        long stepNs = Jittered(Math.Min(longestNs, Math.Max(RestOf(stepping), (isInBursts ? 3 : 1) * Sparing * ShortestStepNs)));
        Libc.SleepUntil(start + stepNs - (isInBursts ? stepNs / parts : 0));
        if (isInBursts)
        {
            PerfEvents.Switch(isOn: true);
            long onAt = Stopwatch.GetTimestamp();
            Libc.SleepUntil(onAt + stepNs / parts);
            PerfEvents.Switch(isOn: false);
            long offAt = Stopwatch.GetTimestamp();
            sampledShare = (double)(offAt - onAt) / (offAt - start);
        }
        Threads.Refresh();
        LookAtWaitsIfDue();
        stepping.End();
        timers.Drain(Add);
        double tookNs = Stopwatch.GetTimestamp() - start;
        usualSamplesPerNs += (samples / tookNs - usualSamplesPerNs) / 8;
        usualTurnsPerNs += ((Threads.TurnsSeen - turns) / tookNs - usualTurnsPerNs) / 8;
        (samples, turns) = (0, Threads.TurnsSeen);
        if (!hasTriedBursts && usualTurnsPerNs > MostTurnsPerNs)
        {
            BeginBursts();
        }
    }

    public override void Stop()
    {
        timers.Drain(Add);
        timers.Dispose();
        base.Stop();
    }

    public override void Dispose()
    {
        timers.Dispose();
        base.Dispose();
    }

    private void BeginBursts()
    {
        hasTriedBursts = true;
        try
        {
            timers = new PerfEvents(Threads, BurstPeriodNs, replaced: timers);
        }
        catch (SamplerException) when (timers.IsOpen)
        {
            // The steady timers cost more, but sample as well.
            return;
        }
        PerfEvents.Switch(isOn: false);
        timers.Drain((_, _) => { });
        CoreRota.AskForShortTurns();
        isInBursts = true;
    }

    private void Add(ReadOnlySpan<byte> sample, bool isInKernel)
    {
        var reader = new ByteReader(sample);
        (uint process, int tid, long time) = (reader.U32(), (int)reader.U32(), (long)reader.U64());
        int oneIn = 1 + (int)(usualSamplesPerNs / MostSamplesPerNs);
        samples++;
        if (process != pid || Random.Shared.Next(oneIn) != 0 || Threads.IdOf(tid) is not ulong thread)
        {
            return;
        }
        ulong[] stack = PerfEvents.Walk(reader, Unwinder, isInKernel) ?? [SampledFrames.Kernel];
        AddRunning(thread, time, stack, (long)(oneIn * timers.Period / sampledShare));
    }
}
