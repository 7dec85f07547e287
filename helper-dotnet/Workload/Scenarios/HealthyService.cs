using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Workload.Scenarios;

/// <summary>A service that mostly rests, holds no thread while it does, and spreads light work over several methods.</summary>
internal static class HealthyService
{
    private const int Readings = 20_000;

    public static void Run(Options options) => Console.WriteLine($"Result {ServeAsync(options.Duration).GetAwaiter().GetResult()}.");

    private static async Task<long> ServeAsync(TimeSpan duration)
    {
        Func<int[], long>[] steps = [Refresh, Total, Peak, CountRises, Smooth, Digest];
        var readings = new int[Readings];
        long result = 0;
        for (var clock = Stopwatch.StartNew(); clock.Elapsed < duration;)
        {
            foreach (Func<int[], long> step in steps)
            {
                await Task.Delay(8);
                result ^= step(readings);
            }
        }
        return result;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long Refresh(int[] readings)
    {
        for (int i = 0; i < readings.Length; i++)
        {
            readings[i] = (readings[i] * 31 + i) % 1009;
        }
        return readings[^1];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long Total(int[] readings)
    {
        long total = 0;
        foreach (int reading in readings)
        {
            total += reading;
        }
        return total;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long Peak(int[] readings)
    {
        int peak = 0;
        foreach (int reading in readings)
        {
            peak = reading > peak ? reading : peak;
        }
        return peak;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long CountRises(int[] readings)
    {
        int rises = 0;
        for (int i = 1; i < readings.Length; i++)
        {
            rises += readings[i] > readings[i - 1] ? 1 : 0;
        }
        return rises;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long Smooth(int[] readings)
    {
        long level = 0;
        foreach (int reading in readings)
        {
            level = (level * 7 + reading) / 8;
        }
        return level;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long Digest(int[] readings)
    {
        long digest = 17;
        foreach (int reading in readings)
        {
            digest = digest * 31 ^ reading;
        }
        return digest;
    }
}
