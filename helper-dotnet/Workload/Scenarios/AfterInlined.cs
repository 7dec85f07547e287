using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Workload.Scenarios;

/// <summary>A call follows an inlined method within one statement, so the JIT's map has no entry between the two.</summary>
internal static class AfterInlined
{
    private static double total;
    private static int turns;

    public static void Run(Options options)
    {
        for (var clock = Stopwatch.StartNew(); clock.Elapsed < options.Duration;)
        {
            Step();
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Step() => total = Count() + Weigh(total);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static int Count()
    {
        turns++;
        return 1;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static double Weigh(double value)
    {
        for (int step = 0; step < 1000; step++)
        {
            value = Math.Sin(value + step);
        }
        return value;
    }
}
