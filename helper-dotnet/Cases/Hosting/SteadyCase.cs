using System.Diagnostics;
using System.Runtime;
using System.Runtime.InteropServices;
using System.Text.Json.Nodes;

namespace Cases.Hosting;

/// <summary>
/// A program that warms up, prints `check JSON` and `ready`, and runs until SIGTERM or its limit in seconds (the argument,
/// 120 by default). The truth that it then prints covers the time since `ready`.
/// </summary>
internal abstract class SteadyCase : Case
{
    // A method is compiled again after 30 calls, and with profile-guided optimization once more after another 30.
    private const int WarmUpOperations = 80;
    private const int QuietMs = 600;
    private const double QuietCompilingMs = 12;

    private readonly object ending = new();
    private Clocks start = Clocks.Unused();

    /// <summary>Times each unit of work. A service's requests are timed for it.</summary>
    protected Tally Work { get; } = new();

    /// <summary>Times the cause, within <see cref="Work"/>.</summary>
    protected Tally Cause { get; } = new();

    protected bool IsWarm { get; private set; }

    /// <summary>A program that compiles code as it works never falls quiet, and sets a shorter limit.</summary>
    protected virtual TimeSpan LongestWarmUp => TimeSpan.FromSeconds(30);

    public sealed override void Execute(string[] arguments)
    {
        var limit = TimeSpan.FromSeconds(arguments is [string seconds] ? double.Parse(seconds) : 120);
        using var timer = new Timer(_ => End(), null, limit, Timeout.InfiniteTimeSpan);
        using var signal = PosixSignalRegistration.Create(PosixSignal.SIGTERM, _ => End());
        Threads.Start("Warm-up", WatchWarmUp);
        Run();
        End();
    }

    /// <summary>Works for ever.</summary>
    protected abstract void Run();

    /// <summary>Whether the program's own clocks bear its truth out, or null if they cannot tell.</summary>
    protected virtual bool? Holds(double causeShare, double busyCores) =>
        Truth.Cause is null ? busyCores < 0.3 : Cause.Count == 0 ? null : causeShare > 0.6;

    protected override JsonObject Facts() => new() { ["operations"] = Work.Count, ["workMs"] = Work.Ms, ["causeMs"] = Cause.Ms };

    private void WatchWarmUp()
    {
        var watch = Stopwatch.StartNew();
        var readings = new Queue<Reading>();
        Reading first, last;
        bool isQuiet;
        do
        {
            Thread.Sleep(QuietMs / 4);
            last = new Reading(watch.Elapsed, JitInfo.GetCompilationTime(), Clocks.ProcessorTime, Work.Ms, Cause.Ms);
            readings.Enqueue(last);
            first = readings.Count > 4 ? readings.Dequeue() : default;
            isQuiet = first != default && Work.Count >= WarmUpOperations && (last.Compiling - first.Compiling).TotalMilliseconds < QuietCompilingMs;
        }
        while (!isQuiet && (watch.Elapsed < LongestWarmUp || last.WorkMs == first.WorkMs));

        // This is measured before any recorder attaches, and so is free of a recorder's cost.
        double causeShare = (last.CauseMs - first.CauseMs) / Math.Max(last.WorkMs - first.WorkMs, 0.001);
        double busyCores = (last.Processor - first.Processor) / (last.Elapsed - first.Elapsed);
        var check = new JsonObject
        {
            ["holds"] = Holds(causeShare, busyCores),
            ["causeShare"] = Math.Round(causeShare, 3),
            ["busyCores"] = Math.Round(busyCores, 3),
            ["warmUpMs"] = watch.ElapsedMilliseconds,
            ["isJitQuiet"] = isQuiet,
        };
        Console.WriteLine($"check {check.ToJsonString()}");
        start = Clocks.Read();
        Work.Reset();
        Cause.Reset();
        IsWarm = true;
        Console.WriteLine("ready");
    }

    private void End()
    {
        lock (ending)
        {
            PrintTruth(start);
            Environment.Exit(0);
        }
    }

    private readonly record struct Reading(TimeSpan Elapsed, TimeSpan Compiling, TimeSpan Processor, double WorkMs, double CauseMs);
}
