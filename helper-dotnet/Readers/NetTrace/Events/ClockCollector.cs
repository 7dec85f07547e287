using System.Runtime.InteropServices;

namespace Dotflame.Decoder.NetTrace.Events;

internal readonly record struct ThreadReading(double FromMs, double ToMs, double CpuMs, double RunQueueMs);

/// <summary>Gathers the clock readings of a recording that dotflame made. Each event tells of the interval that it ends.</summary>
internal sealed class ClockCollector(TraceHeader header)
{
    private const double NsPerMs = 1e6;
    private readonly ClockRows rows = new();
    private readonly IndexTable threadIndexes = new(Limits.Threads, "threads");
    private readonly List<ulong> threadIds = [];
    private readonly Dictionary<ulong, string> names = [];
    private bool lacksThrottling;
    private bool lacksRunQueue;
    private double? cpuLimit;
    private ILookup<ulong, ThreadReading>? readings;

    /// <summary>A program that ends by itself lists its methods while its clocks are still read.</summary>
    public long RundownStartTicks { get; private set; } = long.MaxValue;

    /// <summary>The thread that wrote the samples of others.</summary>
    public ulong? SamplerThread { get; set; }

    public void NoteRundown(long ticks) => RundownStartTicks = Math.Min(RundownStartTicks, ticks);

    public string KindOf(ulong thread) => thread == SamplerThread ? SystemThreads.Profiler : SystemThreads.KindOf(names.GetValueOrDefault(thread));

    /// <summary>The intervals in which a thread ran or waited for a core.</summary>
    public IEnumerable<ThreadReading> ReadingsOf(ulong thread) => (readings ??= Enumerable.Range(0, rows.Thread.Count).ToLookup(
        row => threadIds[rows.Thread[row]],
        row => new ThreadReading(rows.TimeMs[rows.Interval[row]], rows.TimeMs[rows.Interval[row] + 1], rows.CpuMs[row], rows.RunQueueMs[row])))[thread];

    /// <summary>Of every <paramref name="step"/>th reading, the last up to a moment and the first after it.</summary>
    public (double FromMs, double ToMs) ReadingAround(double atMs, int step)
    {
        int after = rows.TimeMs.BinarySearch(Math.BitIncrement(atMs), Comparer<double>.Create((reading, moment) => reading < moment ? -1 : 1));
        int first = (~after + step - 1) / step * step;
        return (first == 0 ? 0 : rows.TimeMs[first - step], first < rows.TimeMs.Count ? rows.TimeMs[first] : double.PositiveInfinity);
    }

    public void Add(in TraceEvent current)
    {
        switch (current.Type.Kind)
        {
            case EventKind.ProcessClock:
                AddProcess(current);
                break;
            case EventKind.ThreadClock:
                AddThread(current);
                break;
            case EventKind.SystemThreadName:
                AddName(current);
                break;
            case EventKind.CpuLimit:
                AddLimit(current);
                break;
        }
    }

    private void AddProcess(in TraceEvent reading)
    {
        Limits.Check(rows.TimeMs.Count + 1L, Limits.Rows, "clock readings");
        var reader = new ByteReader(reading.Payload);
        (long processorNs, long throttledNs) = ((long)reader.U64(), (long)reader.U64());
        double timeMs = header.MsSinceStart(reading.Ticks);
        lacksThrottling |= throttledNs < 0;
        if (rows.TimeMs.Count > 0)
        {
            (rows.ProcessMs[^1], rows.ThrottledMs[^1]) = (ToMs(processorNs), ToMs(throttledNs));
            timeMs = Math.Max(timeMs, rows.TimeMs[^1]);
        }
        rows.TimeMs.Add(timeMs);
        rows.ProcessMs.Add(0);
        rows.ThrottledMs.Add(0);
    }

    private void AddThread(in TraceEvent reading)
    {
        if (rows.TimeMs.Count < 2)
        {
            return;
        }
        Limits.Check(rows.Thread.Count + 1L, Limits.Rows, "clock readings");
        var reader = new ByteReader(reading.Payload);
        (ulong id, long processorNs, long runQueueNs) = (reader.U64(), (long)reader.U64(), (long)reader.U64());
        int index = threadIndexes.Intern(id);
        if (index == threadIds.Count)
        {
            threadIds.Add(id);
        }
        lacksRunQueue |= runQueueNs < 0;
        rows.Thread.Add(index);
        rows.Interval.Add(rows.TimeMs.Count - 2);
        rows.CpuMs.Add(ToMs(processorNs));
        rows.RunQueueMs.Add(ToMs(runQueueNs));
    }

    private void AddName(in TraceEvent named)
    {
        Limits.Check(names.Count + 1L, Limits.Threads, "threads");
        var reader = new ByteReader(named.Payload);
        names[reader.U64()] = reader.TerminatedUtf16();
    }

    private void AddLimit(in TraceEvent limit)
    {
        double processors = BitConverter.UInt64BitsToDouble(new ByteReader(limit.Payload).U64());
        cpuLimit = double.IsFinite(processors) && processors > 0 ? processors : null;
    }

    /// <summary>Comes after the threads with stacks have been added, and appends the others.</summary>
    public void AddTo(Profile profile, long lastEventTicks)
    {
        profile.Description.CpuLimit = cpuLimit;
        DropRundown(header.MsSinceStart(Math.Max(RundownStartTicks, lastEventTicks)));
        if (rows.TimeMs.Count < 2)
        {
            return;
        }
        var places = new Dictionary<string, int>();
        for (int place = 0; place < profile.Threads.Count; place++)
        {
            places[profile.Threads[place].Id] = place;
        }
        var placeOfIndex = new int?[threadIds.Count];
        foreach (ref int thread in CollectionsMarshal.AsSpan(rows.Thread))
        {
            thread = placeOfIndex[thread] ??= places.TryGetValue(threadIds[thread].ToString(), out int place) ? place : Append(profile, threadIds[thread]);
        }
        for (int place = 0; place < profile.Threads.Count; place++)
        {
            if (ulong.TryParse(profile.Threads[place].Id, out ulong id))
            {
                profile.Threads[place] = profile.Threads[place] with { SystemName = names.GetValueOrDefault(id), SystemKind = KindOf(id) is not SystemThreads.Other and string kind ? kind.Replace(SystemThreads.BackgroundGc, SystemThreads.Gc) : null };
            }
        }
        CollectionsMarshal.SetCount(rows.ThrottledMs, lacksThrottling ? 0 : rows.TimeMs.Count);
        CollectionsMarshal.SetCount(rows.RunQueueMs, lacksRunQueue ? 0 : rows.Thread.Count);
        profile.Clocks = rows;
    }

    private static double ToMs(long ns) => Math.Max(0, ns) / NsPerMs;

    private int Append(Profile profile, ulong id)
    {
        profile.Threads.Add(new ProfileThread(id.ToString(), "", id == header.ProcessId ? "main" : null));
        return profile.Threads.Count - 1;
    }

    /// <summary>Keeps the interval in which the rundown began, since that holds the program's last work.</summary>
    private void DropRundown(double rundownMs)
    {
        int last = rows.TimeMs.FindIndex(timeMs => timeMs >= rundownMs);
        if (last < 0)
        {
            return;
        }
        (rows.ProcessMs[last], rows.ThrottledMs[last]) = (0, 0);
        int kept = rows.Interval.FindLastIndex(interval => interval < last) + 1;
        CollectionsMarshal.SetCount(rows.TimeMs, last + 1);
        CollectionsMarshal.SetCount(rows.ProcessMs, last + 1);
        CollectionsMarshal.SetCount(rows.Thread, kept);
        CollectionsMarshal.SetCount(rows.Interval, kept);
        CollectionsMarshal.SetCount(rows.CpuMs, kept);
    }
}
