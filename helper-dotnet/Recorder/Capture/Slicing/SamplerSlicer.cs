using System.Diagnostics;
using System.Diagnostics.Tracing;
using Dotflame.Decoder.NetTrace;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture.Slicing;

/// <summary>
/// The runtime's sampler stops the program for a pass over all its threads, and sleeps for a millisecond between passes. This holds
/// those stops to a share of the time. A slice can be shorter than its events take to arrive, so each is planned from the one before.
/// </summary>
internal sealed class SamplerSlicer(DiagnosticsClient client, int bufferMb, double share, AddedEvents events, Dictionary<string, uint> definedIds)
{
    /// <summary>From one slice to the next. Stopping a session alone can take 0.1 s.</summary>
    private const double CycleSeconds = 0.25;

    /// <summary>A slice that overran is paid for by the gap after it, but a longer one would hide too much.</summary>
    private const double LongestCycleSeconds = 1;
    private const double PollSeconds = 0.05, FirstSeconds = 0.03, ShortestSeconds = 0.003;
    public static readonly EventPipeProvider Provider = new(EventTypes.Sampler, EventLevel.Informational);
    private static readonly CostlyEvents Samples = new(SlicedEvents.SamplesName, [Provider], KeptEvents: null, Share: null, EventNs: 0, SliceSeconds: [], Within: null);
    private SliceSession? slice;
    private bool hasGaps;

    /// <summary>Those of the present slice, once it has a sample.</summary>
    private volatile SamplerPasses? passes;

    public async Task OpenAsync()
    {
        slice = new SliceSession(await Sessions.StartAsync(client, [Provider], bufferMb, Sessions.NoRundown), new SliceReader(Samples, events, definedIds, redactor: null) { OnEvent = Count });
    }

    /// <summary>Follows <see cref="OpenAsync"/>, and tells whether it left gaps.</summary>
    public async Task<bool> RunAsync(Task stopping)
    {
        async Task<bool> Lasts(double seconds) => await Task.WhenAny(stopping, Task.Delay(TimeSpan.FromSeconds(Math.Max(0, seconds)))) != stopping;
        // Null while the sampler is cheap enough to stay on.
        double? plannedSeconds = null;
        while (true)
        {
            long began = Stopwatch.GetTimestamp();
            await (plannedSeconds is double seconds ? Lasts(seconds) : SpendAllowanceAsync(Lasts));
            hasGaps |= !stopping.IsCompleted;
            await (slice?.CloseAsync(events) ?? Task.CompletedTask);
            slice = null;
            double cycleSeconds = CycleSeconds;
            if (hasGaps && passes is SamplerPasses taken)
            {
                passes = null;
                taken.Finish();
                Mark(SliceEdge.Ends, taken.EndTicks);
                double stoppedShare = taken.StoppedSeconds / taken.Seconds;
                // An unplanned slice has had the allowance, and its mean says little of what the sampler costs by now.
                (cycleSeconds, plannedSeconds) = plannedSeconds is null ? (CycleSeconds, FirstSeconds) : (
                    Math.Clamp(taken.StoppedSeconds / share, CycleSeconds / 2, LongestCycleSeconds),
                    stoppedShare < share ? (double?)null : Math.Max(ShortestSeconds, CycleSeconds * share / stoppedShare));
            }
            // A program whose work recurs must not be met at the same point of it every time.
            if (!await Lasts((cycleSeconds - Stopwatch.GetElapsedTime(began).TotalSeconds) * (0.5 + Random.Shared.NextDouble())) || stopping.IsCompleted)
            {
                return hasGaps;
            }
            try
            {
                await OpenAsync();
            }
            catch (Exception error) when (SliceSession.IsRefusal(error))
            {
                plannedSeconds ??= CycleSeconds;
            }
        }
    }

    public void Mark(SliceEdge edge, long ticks) => events.Add(OwnEvent.Of(RecorderEvent.Slice, Samples.Name, (int)edge).At(ticks, RecorderEvent.ClockThread) with { KeepsTime = true });

    private async Task SpendAllowanceAsync(Func<double, Task<bool>> lasts)
    {
        var allowance = new Allowance(share, []);
        for ((long before, double paid) = (Stopwatch.GetTimestamp(), 0); !allowance.IsSpent && await lasts(PollSeconds);)
        {
            double stopped = passes?.StoppedSeconds ?? 0;
            allowance.Pass(Stopwatch.GetElapsedTime(before).TotalSeconds, busyCores: 1, stopped - paid, isOn: true);
            (before, paid) = (Stopwatch.GetTimestamp(), stopped);
        }
    }

    /// <summary>The edges are dated by the samples, since a slice may last only milliseconds.</summary>
    private void Count(TraceHeader header, long ticks, ulong thread)
    {
        if (passes is null)
        {
            passes = new SamplerPasses(header.TicksPerSecond, ticks);
            if (hasGaps)
            {
                Mark(SliceEdge.Begins, ticks);
            }
        }
        passes.Add(ticks, thread);
    }
}
