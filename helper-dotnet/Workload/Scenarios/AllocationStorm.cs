using System.Runtime.CompilerServices;

namespace Workload.Scenarios;

/// <summary>Allocates as fast as it can, and keeps recent batches alive so that each GC has work to do.</summary>
internal static class AllocationStorm
{
    private const int LabelsPerBatch = 1000;
    private const int BatchesKept = 100;

    private sealed record Label(int Number, char[] Text);

    public static void Run(Options options)
    {
        var recent = new Label[BatchesKept][];
        long batches = 0;
        // Reading a clock here would be a safe point, and would draw the samples away from the work.
        var deadline = new CancellationTokenSource();
        new Thread(() =>
        {
            Thread.Sleep(options.Duration);
            deadline.Cancel();
        }).Start();
        for (; !deadline.IsCancellationRequested; batches++)
        {
            recent[batches % BatchesKept] = BuildLabels();
        }
        Console.WriteLine($"Built {batches * LabelsPerBatch} labels.");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Label[] BuildLabels()
    {
        var labels = new Label[LabelsPerBatch];
        for (int number = 0; number < labels.Length; number++)
        {
            labels[number] = new Label(number, new char[20 + number % 90]);
        }
        return labels;
    }
}
