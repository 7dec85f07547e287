using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading.Channels;

namespace Workload.Scenarios;

/// <summary>Awaits in each of the usual ways, outside any request. Each wait lasts 300 ms.</summary>
internal static class Awaits
{
    private const int WaitMs = 300;

    public static void Run() => RunAll().GetAwaiter().GetResult();

    private static async Task RunAll()
    {
        await ThroughLevels(3);
        await FanOut();
        await Offload();
        await Signalled();
        await QueueUp();
        await Receive();
    }

    private static async Task ThroughLevels(int levels)
    {
        await (levels > 0 ? ThroughLevels(levels - 1) : Task.Delay(WaitMs));
    }

    private static async Task FanOut() => await Task.WhenAll(Branch(), Branch(), Branch());

    private static async Task Branch() => await Task.Delay(WaitMs);

    private static async Task Offload() => await Task.Run(Compute);

    private static async Task Signalled()
    {
        var done = new TaskCompletionSource(TaskCreationOptions.RunContinuationsAsynchronously);
        Later(done.SetResult);
        await done.Task;
    }

    private static async Task QueueUp()
    {
        using var gate = new SemaphoreSlim(0);
        Later(() => gate.Release());
        await gate.WaitAsync();
    }

    /// <summary>A channel's await has no events of its own.</summary>
    private static async Task Receive()
    {
        var channel = Channel.CreateUnbounded<int>();
        Later(() => channel.Writer.TryWrite(1));
        await channel.Reader.ReadAsync();
        Compute();
    }

    private static void Later(Action action) => new Thread(() =>
    {
        Thread.Sleep(WaitMs);
        action();
    }).Start();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static double Compute()
    {
        double value = 1;
        for (var clock = Stopwatch.StartNew(); clock.ElapsedMilliseconds < WaitMs;)
        {
            for (int i = 0; i < 20_000; i++)
            {
                value = value * 0.999 + i;
            }
        }
        return value;
    }
}
