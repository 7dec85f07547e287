using System.Diagnostics;
using System.Diagnostics.Metrics;
using System.Runtime.CompilerServices;

namespace Workload.Scenarios;

/// <summary>Takes orders at leisure and counts them on a meter. Each line on stdin keeps a core busy for that many seconds of processor time.</summary>
internal static class Spike
{
    public static void Run(Options options)
    {
        using var meter = new Meter("Workload.Shop");
        Counter<int> orders = meter.CreateCounter<int>("shop.orders", "{order}");
        Histogram<double> totals = meter.CreateHistogram<double>("shop.order.total", "EUR");
        meter.CreateObservableGauge("shop.stock", () => 1234.5);
        using var cache = new Meter("Workload.Cache");
        cache.CreateObservableGauge("cache.hit_ratio", () => double.NaN);
        new Thread(SpikeOnRequest) { IsBackground = true }.Start();
        Console.WriteLine("Ready");
        for (var clock = Stopwatch.StartNew(); clock.Elapsed < options.Duration; Thread.Sleep(20))
        {
            orders.Add(1, new KeyValuePair<string, object?>("country", "NL"));
            orders.Add(3, new KeyValuePair<string, object?>("country", "DE"));
            totals.Record(64);
        }
    }

    private static void SpikeOnRequest()
    {
        while (double.TryParse(Console.ReadLine(), out double seconds))
        {
            Console.WriteLine($"Rebuilt {RebuildSearchIndex(TimeSpan.FromSeconds(seconds))}");
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static ulong RebuildSearchIndex(TimeSpan duration)
    {
        ulong hash = 0;
        for (TimeSpan end = Environment.CpuUsage.TotalTime + duration; Environment.CpuUsage.TotalTime < end;)
        {
            for (uint word = 0; word < 1_000_000; word++)
            {
                hash = (hash ^ word) * 0x100000001B3;
            }
        }
        return hash;
    }
}
