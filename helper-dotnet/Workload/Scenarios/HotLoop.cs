using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Workload.Scenarios;

/// <summary>One thread computes while five others wait, each in its own way.</summary>
internal static class HotLoop
{
    // Optimised at once, so that a step costs the same all along. The loops make no calls, so the sampler can stop them anywhere.
    private const MethodImplOptions Planted = MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization;
    private const int StepsPerUnit = 4_500_000;

    public static void Run(Options options)
    {
        var held = new object();
        ulong state = 1;
        var clock = Stopwatch.StartNew();
        lock (held)
        {
            StartWaiters(held);
            if (options.Work is int units)
            {
                for (int unit = 0; unit < units; unit++)
                {
                    state = Checksum(state, StepsPerUnit / 2);
                    state = Compress(state, (int)(StepsPerUnit * 0.3 * (1 + options.SlowdownPercent / 100)));
                    state = Format(state, StepsPerUnit / 5);
                }
            }
            else
            {
                while (clock.Elapsed < options.Duration)
                {
                    state = Checksum(state, StepsPerUnit);
                }
            }
        }
        Console.WriteLine($"Checksum {state:x} in {clock.ElapsedMilliseconds} ms.");
    }

    [MethodImpl(Planted)]
    private static ulong Checksum(ulong state, int steps)
    {
        for (int step = 0; step < steps; step++)
        {
            state = Mix(state);
        }
        return state;
    }

    [MethodImpl(Planted)]
    private static ulong Compress(ulong state, int steps)
    {
        for (int step = 0; step < steps; step++)
        {
            state = Mix(state);
        }
        return state;
    }

    [MethodImpl(Planted)]
    private static ulong Format(ulong state, int steps)
    {
        for (int step = 0; step < steps; step++)
        {
            state = Mix(state);
        }
        return state;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static ulong Mix(ulong state)
    {
        state ^= state << 13;
        state ^= state >> 7;
        return state ^ state << 17;
    }

    private static void StartWaiters(object held)
    {
        ThreadStart[] waits = [Sleep, () => WaitForLock(held), WaitForPulse, WaitForSignal];
        foreach (ThreadStart wait in waits)
        {
            new Thread(wait) { IsBackground = true }.Start();
        }
        // Leaves a pool thread parked.
        ThreadPool.QueueUserWorkItem(_ => { });
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Sleep() => Thread.Sleep(Timeout.Infinite);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void WaitForLock(object held)
    {
        Monitor.Enter(held);
        Monitor.Exit(held);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void WaitForPulse()
    {
        var gate = new object();
        lock (gate)
        {
            Monitor.Wait(gate);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void WaitForSignal()
    {
        using var signal = new ManualResetEvent(false);
        signal.WaitOne();
    }
}
