using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Workload.Scenarios;

/// <summary>Pool threads block on tasks that need a pool thread to finish.</summary>
internal static class SyncOverAsync
{
    private const int Requests = 64;
    private static long total;

    public static void Run(Options options)
    {
        var clock = Stopwatch.StartNew();
        void Handle(int product)
        {
            if (clock.Elapsed < options.Duration)
            {
                Interlocked.Add(ref total, LoadPrice(product));
                ThreadPool.QueueUserWorkItem(Handle, product, preferLocal: false);
            }
        }

        for (int product = 0; product < Requests; product++)
        {
            ThreadPool.QueueUserWorkItem(Handle, product, preferLocal: false);
        }
        // A starved pool may take long to drain, so the run does not wait for it.
        Thread.Sleep(options.Duration);
        Console.WriteLine($"Prices add up to {Interlocked.Read(ref total)}.");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int LoadPrice(int product) => FetchPriceAsync(product).Result;

    private static async Task<int> FetchPriceAsync(int product)
    {
        await Task.Delay(50);
        return 100 + product;
    }
}
