using System.Diagnostics;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Capture.Clocks;

/// <summary>Turns the system's totals into events that say what was used since the reading before.</summary>
internal sealed class ClockReader(SystemClocks system)
{
    private sealed record Known(ThreadTimes Times, string? Name, long FirstReading, long NamedAtReading);

    /// <summary>A thread names itself just after it starts, and seldom later.</summary>
    private const int YoungReadings = 4;
    private const int ReadingsBetweenNames = 20;

    /// <summary>A clock moves in steps, and a new thread may be found this late.</summary>
    private const long CoarsestStepNs = 300_000_000;
    private readonly Dictionary<ulong, Known> known = [];
    private long readings;
    private long previousStart;
    private long reportedProcessNs;
    private long? throttledNs;

    public int ThreadCount { get; private set; }
    public long ProcessNs => reportedProcessNs;

    /// <summary>The thread that ran most before the last reading.</summary>
    public (ulong Id, long RanNs) Busiest { get; private set; }

    /// <summary>Null once the process has ended.</summary>
    public List<OwnEvent>? Read()
    {
        long start = Stopwatch.GetTimestamp();
        List<ThreadTimes> threads = system.ReadThreads();
        if (threads.Count == 0 || system.ReadProcessNs() is not long processNs)
        {
            return null;
        }
        long mostOfNewThreadNs = readings == 0 ? -1 : (long)Stopwatch.GetElapsedTime(previousStart).TotalNanoseconds + CoarsestStepNs;
        var events = new List<OwnEvent>();
        long threadsNs = 0;
        Busiest = default;
        foreach (ThreadTimes now in threads)
        {
            if (known.TryGetValue(now.Id, out Known? before) && before.Times == now)
            {
                continue;
            }
            // A clock that went back belongs to a new thread with an old id.
            if (before is null || now.ProcessorNs < before.Times.ProcessorNs)
            {
                // One that has used more than a new thread could was there before, and counts from here.
                before = new Known(now.ProcessorNs > mostOfNewThreadNs ? now : new ThreadTimes(now.Id, 0, 0), null, readings, readings);
            }
            long usedNs = now.ProcessorNs - before.Times.ProcessorNs;
            long? queuedNs = Growth(before.Times.RunQueueNs, now.RunQueueNs);
            if (usedNs > 0 || queuedNs > 0)
            {
                threadsNs += usedNs;
                Busiest = usedNs > Busiest.RanNs ? (now.Id, usedNs) : Busiest;
                events.Add(OwnEvent.Of(RecorderEvent.ThreadClock, now.Id, usedNs, queuedNs ?? RecorderEvent.Unknown));
            }
            bool mayBeRenamed = usedNs > 0 && (readings - before.FirstReading < YoungReadings || readings - before.NamedAtReading >= ReadingsBetweenNames);
            known[now.Id] = (before.FirstReading == readings || mayBeRenamed ? Named(before, events) : before) with { Times = now };
        }
        events.Insert(0, ProcessEvent(processNs, threadsNs));
        if (readings == 0 && system.CpuLimit is double limit)
        {
            events.Add(OwnEvent.Of(RecorderEvent.CpuLimit, limit));
        }
        if (known.Count > 2 * threads.Count)
        {
            known.Keys.Except(threads.Select(thread => thread.Id)).ToList().ForEach(id => known.Remove(id));
        }
        (ThreadCount, previousStart) = (threads.Count, start);
        readings++;
        return events;
    }

    private static long? Growth(long? before, long? now) => now is long total ? Math.Max(0, total - (before ?? total)) : null;

    private Known Named(Known thread, List<OwnEvent> events)
    {
        string? name = system.ReadName(thread.Times.Id);
        if (!string.IsNullOrEmpty(name) && name != thread.Name)
        {
            events.Add(OwnEvent.Of(RecorderEvent.ThreadName, thread.Times.Id, name));
        }
        return thread with { Name = name, NamedAtReading = readings };
    }

    /// <summary>The process never has less than its threads. What that adds is taken off later, so the total does not drift.</summary>
    private OwnEvent ProcessEvent(long processNs, long threadsNs)
    {
        long usedNs = readings == 0 ? 0 : Math.Max(processNs - reportedProcessNs, threadsNs);
        reportedProcessNs = readings == 0 ? processNs : reportedProcessNs + usedNs;
        long? before = throttledNs;
        throttledNs = system.ReadThrottledNs() ?? before;
        return OwnEvent.Of(RecorderEvent.ProcessClock, usedNs, Growth(before, throttledNs) ?? RecorderEvent.Unknown);
    }
}
