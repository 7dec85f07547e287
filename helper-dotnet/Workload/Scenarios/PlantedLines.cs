using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Workload.Scenarios;

/// <summary>Calls one method from three lines for times of 3:2:1, in a plain, an async and a lambda body. Tests find the lines by their comments.</summary>
internal static class PlantedLines
{
    private static object? kept;

    public static void Run(Options options)
    {
        var random = new Random(1);
        Action<double> lambda = unitMs =>
        {
            Burn(3 * unitMs); // lambda 3
            Burn(2 * unitMs); // lambda 2
            Burn(unitMs); // lambda 1
            kept = null;
        };
        Console.WriteLine("Ready");
        for (var clock = Stopwatch.StartNew(); clock.Elapsed < options.Duration;)
        {
            // A steady beat could fall in step with the sampler.
            double unitMs = 1 + random.NextDouble();
            Plain(unitMs);
            LaterAsync(unitMs).GetAwaiter().GetResult();
            lambda(unitMs);
            _ = Steps(unitMs).Count();
            Allocate();
            Refuse(random.Next(4));
        }
    }

    /// <summary>Every step awaits a timer, for times of 3:1.</summary>
    public static void RunAwaits(Options options)
    {
        Console.WriteLine("Ready");
        for (var clock = Stopwatch.StartNew(); clock.Elapsed < options.Duration;)
        {
            CheckOutAsync().GetAwaiter().GetResult();
        }
    }

    private static async Task CheckOutAsync()
    {
        await ChargeAsync(60); // await 3
        await ChargeAsync(20); // await 1
    }

    private static async Task ChargeAsync(int delayMs)
    {
        await Task.Delay(delayMs);
        Burn(delayMs / 4.0);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Plain(double unitMs)
    {
        Burn(3 * unitMs); // plain 3
        Burn(2 * unitMs); // plain 2
        Burn(unitMs); // plain 1
        kept = null;
    }

    private static async Task LaterAsync(double unitMs)
    {
        Burn(3 * unitMs); // async 3
        await Task.Yield();
        Burn(2 * unitMs); // async 2
        await Task.Yield();
        Burn(unitMs); // async 1
    }

    private static IEnumerable<int> Steps(double unitMs)
    {
        yield return 1;
        Burn(unitMs); // iterator
        yield return 2;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Allocate()
    {
        for (int round = 0; round < 50; round++)
        {
            kept = new byte[3000]; // bytes
            kept = new long[125]; // longs
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Refuse(int choice)
    {
        try
        {
            Check(choice);
        }
        catch (SystemException error)
        {
            kept = error;
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Check(int choice)
    {
        if (choice == 0)
        {
            throw new FormatException(); // format
        }
        kept = null;
        if (choice == 1)
        {
            throw new TimeoutException(); // timeout
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Burn(double ms)
    {
        long end = Stopwatch.GetTimestamp() + (long)(ms * Stopwatch.Frequency / 1000);
        for (ulong hash = 1; Stopwatch.GetTimestamp() < end && hash != 0;)
        {
            for (uint word = 1; word < 5000; word++)
            {
                hash = (hash ^ word) * 0x100000001B3;
            }
        }
        GC.KeepAlive(kept);
    }
}
