using System.Diagnostics;
using System.Runtime.InteropServices;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.Capture.Unwinding;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Capture.Sampling;

/// <summary>Has the kernel sample each thread as it uses the processor.</summary>
internal sealed class PerfSampler(int pid, LinuxMemory memory, LinuxThreads threads, AddedEvents events) : LinuxSampler(memory, threads, events)
{
    /// <summary>Of a program that fills many cores, only some samples are kept, and weigh more.</summary>
    private const double MostSamplesPerNs = 1500e-9;
    private const long ShortestStepNs = 8_000_000;
    private readonly Budget stepping = new(parts: 200);
    private readonly PerfEvents timers = new(threads);
    private double usualSamplesPerNs;
    private int samples;

    public override string Name => "perf";

    /// <summary>The kernel's order of the x64 registers.</summary>
    private static ReadOnlySpan<byte> Numbers => [0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15];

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
        Libc.SleepUntil(start + Jittered(Math.Clamp(stepping.RestNs, ShortestStepNs, timers.LongestRestNs)));
        Threads.Refresh();
        LookAtWaitsIfDue();
        stepping.End();
        timers.Drain(Add);
        usualSamplesPerNs += ((double)samples / (Stopwatch.GetTimestamp() - start) - usualSamplesPerNs) / 8;
        samples = 0;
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
        ulong[] stack = [SampledFrames.Kernel];
        if (reader.U64() != 0)
        {
            Registers registers = Registers.From(MemoryMarshal.Cast<byte, ulong>(reader.Bytes(sizeof(ulong) * (Registers.IsArm ? Registers.Count : Numbers.Length))), Numbers);
            ReadOnlySpan<byte> room = reader.Bytes((long)reader.U64());
            // A thread that is ending has no stack left.
            if (room.Length > 0 && (int)reader.U64() is > 0 and int length)
            {
                Unwinder.Stack.Take(registers[Registers.Sp], room[..length]);
                stack = Unwinder.Walk(registers, isInKernel);
            }
        }
        AddRunning(thread, time, stack, oneIn * PerfEvents.PeriodNs);
    }
}
