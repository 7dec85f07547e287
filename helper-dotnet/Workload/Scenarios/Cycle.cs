using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Text.Json;

namespace Workload.Scenarios;

/// <summary>Two waits and some work in turn, 2,000 calls deep and beside many idle threads. It prints the milliseconds of each, and the number of rounds.</summary>
internal static class Cycle
{
    private const int Depth = 2000;
    private static readonly Dictionary<string, double> Totals = [];

    public static void Run(Options options)
    {
        for (int thread = 0; thread < options.Threads; thread++)
        {
            new Thread(Idle) { IsBackground = true }.Start();
        }
        Descend(Depth, options.Duration);
        Console.WriteLine(JsonSerializer.Serialize(Totals));
    }

    private static void Idle() => Thread.Sleep(Timeout.Infinite);

    // The addition keeps the call from becoming a jump, which would leave no frame.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Descend(int levels, TimeSpan duration) => 1 + (levels > 1 ? Descend(levels - 1, duration) : Repeat(duration));

    private static int Repeat(TimeSpan duration)
    {
        for (var clock = Stopwatch.StartNew(); clock.Elapsed < duration;)
        {
            Totals["Rounds"] = Totals.GetValueOrDefault("Rounds") + 1;
            Time(WaitLong);
            Time(Work);
            Time(WaitBriefly);
            Time(Work);
        }
        return 0;
    }

    private static void Time(Func<int> step)
    {
        long start = Stopwatch.GetTimestamp();
        step();
        Totals[step.Method.Name] = Totals.GetValueOrDefault(step.Method.Name) + Stopwatch.GetElapsedTime(start).TotalMilliseconds;
    }

    private static int WaitLong() => Thread.CurrentThread.Join(20) ? 1 : 0;

    private static int WaitBriefly() => Thread.CurrentThread.Join(4) ? 1 : 0;

    private static int Work()
    {
        int value = 1;
        for (int step = 0; step < 1_000_000; step++)
        {
            value = value * 31 ^ step;
        }
        return value;
    }
}
