using System.Runtime.InteropServices;
using Dotflame.Decoder.NetTrace.Events;

namespace Dotflame.Decoder.NetTrace.Sampled;

/// <summary>
/// Makes a thread's samples into rows that follow one another. Its clock says how long it ran and how long it waited for a
/// core, the rest of its time is waiting, and the samples share out each of the three.
/// </summary>
internal sealed class RowLayout(MetricRows rows, ClockCollector clocks)
{
    /// <summary>Time is shared out within a window of this many readings.</summary>
    private const int WindowReadings = 4;

    /// <summary>A wait that no sample met goes to the next that one does. Beyond this much, it was time that the machine itself lost.</summary>
    private const double MostUnmetMs = 50;

    /// <summary>Very short turns on a core are sampled too seldom, and so is any thread by chance. A few samples cannot stand for more than that.</summary>
    private const double MostScale = 3;
    private const int SamplesOfChance = 10;
    private int thread;
    private double cursorMs;

    /// <summary>By row. A row lies near that moment, but not always at it.</summary>
    public List<double> TakenAtMs { get; } = [];

    public void Add(int profileThread, ulong id, List<Sample> samples, double endMs, int notSampledNode)
    {
        ThreadReading[] readings = [.. clocks.ReadingsOf(id).Where(reading => reading.FromMs < endMs)];
        (double scale, double notSampledMs) = ScaleOf(samples, readings);
        (thread, cursorMs) = (profileThread, samples[0].AtMs);
        (int nextSample, int nextReading) = (0, 0);
        List<Sample> window = [];
        Sample? ongoing = null;
        double unmetCpuMs = 0, queueMs = 0;
        for (double fromMs = cursorMs, toMs; fromMs < endMs || nextSample < samples.Count; fromMs = toMs)
        {
            // Windows in which nothing happens are taken as one.
            double nextMs = Math.Min(nextSample < samples.Count ? samples[nextSample].AtMs : endMs, nextReading < readings.Length ? readings[nextReading].FromMs : endMs);
            double quietUntilMs = clocks.ReadingAround(nextMs, WindowReadings).FromMs;
            toMs = Math.Min(endMs, quietUntilMs > fromMs ? quietUntilMs : clocks.ReadingAround(fromMs, WindowReadings).ToMs);
            window.Clear();
            window.AddRange(ongoing is Sample wait && wait.AtMs + wait.Ms > fromMs ? [wait] : []);
            for (; nextSample < samples.Count && (samples[nextSample].AtMs < toMs || toMs == endMs); nextSample++)
            {
                Sample sample = samples[nextSample];
                window.Add(IsRunning(sample) ? sample with { Ms = sample.Ms * scale } : (ongoing = sample).Value);
            }
            for (; nextReading < readings.Length && readings[nextReading].FromMs < toMs; nextReading++)
            {
                (unmetCpuMs, queueMs) = (unmetCpuMs + readings[nextReading].CpuMs, queueMs + readings[nextReading].RunQueueMs);
            }
            unmetCpuMs -= window.Where(IsRunning).Sum(sample => sample.Ms);
            if (Math.Min(unmetCpuMs, notSampledMs) is > 0 and double lostMs)
            {
                window.Add(new Sample(fromMs, lostMs, notSampledNode, SampleCollector.OnCpuType));
                (unmetCpuMs, notSampledMs) = (unmetCpuMs - lostMs, notSampledMs - lostMs);
            }
            cursorMs = Math.Max(cursorMs, fromMs - MostUnmetMs);
            queueMs = LayOut(CollectionsMarshal.AsSpan(window), fromMs, toMs, queueMs, notSampledNode);
        }
    }

    private static bool IsRunning(Sample sample) => sample.Type == SampleCollector.OnCpuType;

    /// <summary>What a thread runs after its last reading is in no clock, so those samples only follow the others.</summary>
    private static (double Scale, double NotSampledMs) ScaleOf(List<Sample> samples, ThreadReading[] readings)
    {
        if (readings.Length == 0)
        {
            return (1, 0);
        }
        double[] weights = [.. samples.Where(sample => IsRunning(sample) && sample.AtMs <= readings[^1].ToMs).Select(sample => sample.Ms)];
        (double clockMs, double sampledMs) = (readings.Sum(reading => reading.CpuMs), weights.Sum());
        bool isEnough = weights.Length >= SamplesOfChance || (weights.Length > 0 && clockMs <= sampledMs * (MostScale + (double)SamplesOfChance / weights.Length));
        return isEnough ? (clockMs / sampledMs, 0) : (1, clockMs - sampledMs);
    }

    /// <summary>Returns the time in the run queue that found no sample.</summary>
    private double LayOut(Span<Sample> window, double fromMs, double toMs, double queueMs, int notSampledNode)
    {
        double HeldMs(Sample wait) => Math.Max(0, Math.Min(toMs, wait.AtMs + wait.Ms) - Math.Max(fromMs, wait.AtMs));
        double runningMs = 0, sampledMs = 0, heldMs = 0;
        foreach (Sample sample in window)
        {
            runningMs += IsRunning(sample) ? sample.Ms : 0;
            sampledMs += IsRunning(sample) && sample.Node != notSampledNode ? sample.Ms : 0;
            heldMs += IsRunning(sample) ? 0 : HeldMs(sample);
        }
        double waitingMs = Math.Max(0, toMs - cursorMs - runningMs - queueMs);
        // A wait lasts until its thread has a core again. What is left of the queue's time came where the thread had work.
        double afterWaitsMs = sampledMs == 0 && heldMs > 0 ? queueMs : Math.Clamp(heldMs - waitingMs, 0, queueMs);
        double owedMs = 0;
        Sample? queued = null;
        foreach (Sample sample in window)
        {
            double ms = IsRunning(sample) ? sample.Ms : HeldMs(sample);
            AddRow(sample, sample.Type, IsRunning(sample) ? ms : ms > 0 ? waitingMs * ms / heldMs : 0, sample.AtMs >= fromMs && sample.Node != notSampledNode ? 1u : 0);
            double partMs = ms > 0 ? ms * (IsRunning(sample) ? (queueMs - afterWaitsMs) / runningMs : afterWaitsMs / heldMs) : 0;
            if (partMs > 0)
            {
                (owedMs, queued) = (owedMs + partMs, sample);
                // A row for every sample's tiny part would double the rows.
                if (owedMs >= ms / 2)
                {
                    AddRow(sample, SampleCollector.PreemptedType, owedMs, 0);
                    owedMs = 0;
                }
            }
        }
        if (queued is not Sample last)
        {
            return queueMs;
        }
        AddRow(last, SampleCollector.PreemptedType, owedMs, 0);
        return 0;
    }

    private void AddRow(Sample sample, byte type, double ms, uint count)
    {
        int last = rows.Length - 1;
        if (ms <= 0)
        {
            return;
        }
        if (count == 0 && last >= 0 && (rows.Thread[last], rows.Node[last], rows.SampleType[last], TakenAtMs[last]) == (thread, sample.Node, type, sample.AtMs))
        {
            rows.Accumulate(last, ms, 0);
        }
        else
        {
            rows.Add(sample.Node, thread, ms, count);
            rows.StartMs.Add(cursorMs);
            rows.SampleType.Add(type);
            TakenAtMs.Add(sample.AtMs);
        }
        cursorMs += ms;
    }
}
