using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Workload.Scenarios;

/// <summary>Works for 1,080 ms for Checkout and 120 ms for Browse, all after a yield, when neither is on the stack.</summary>
internal static class SharedYield
{
    public static void Run() => Console.WriteLine($"Result {Serve().GetAwaiter().GetResult()}.");

    private static async Task<double> Serve()
    {
        double result = 0;
        for (int visit = 0; visit < 12; visit++)
        {
            result += await Checkout();
            result += await Browse();
        }
        return result;
    }

    private static async Task<double> Checkout() => await Price(90);

    private static async Task<double> Browse() => await Price(10);

    private static async Task<double> Price(int milliseconds)
    {
        await Task.Yield();
        return Burn(milliseconds);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static double Burn(int milliseconds)
    {
        double value = 1;
        for (var clock = Stopwatch.StartNew(); clock.ElapsedMilliseconds < milliseconds;)
        {
            for (int i = 0; i < 20_000; i++)
            {
                value = value * 0.999 + i;
            }
        }
        return value;
    }
}
