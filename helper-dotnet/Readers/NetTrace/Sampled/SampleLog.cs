using Dotflame.Decoder.NetTrace.Events;

namespace Dotflame.Decoder.NetTrace.Sampled;

/// <summary>One sample of dotflame's own sampler. A running one stands for <paramref name="Ms"/> of processor time, and a waiting one held for that long.</summary>
internal record struct Sample(double AtMs, double Ms, int Node, byte Type);

/// <summary>Gathers the samples of dotflame's own sampler, which become rows only once the clocks and all names are known.</summary>
internal sealed class SampleLog(TraceHeader header, StackTable stacks)
{
    private sealed class Logged
    {
        public List<Sample> Samples { get; } = [];
        public int OpenWait { get; set; } = -1;
        public double EndMs { get; set; } = double.PositiveInfinity;
    }

    private readonly Dictionary<TraceThread, Logged> threads = [];
    private long count;
    private long lastTicks;

    /// <summary>Null unless dotflame chose the sampler.</summary>
    public string? Sampler { get; private set; }

    /// <summary>What would have allowed the exact sampler, where the runtime's had to stand in.</summary>
    public string Remedy { get; private set; } = "";
    public bool HasSamples => count > 0;
    public CollectionCauses Collections { get; } = new(header, stacks);

    /// <summary>The runtime's own samples have only a type.</summary>
    public bool IsOwn(in TraceEvent sample) => Sampler is not (null or "runtime") && sample.Payload.Length >= 2 * sizeof(int);

    public void AddSampler(ReadOnlySpan<byte> payload)
    {
        var reader = new ByteReader(payload);
        (Sampler, Remedy) = (reader.TerminatedUtf16(), reader.TerminatedUtf16());
    }

    public void Add(in TraceEvent sample)
    {
        Limits.Check(++count, Limits.Rows, "rows of samples");
        int runningUs = (int)new ByteReader(sample.Payload[sizeof(int)..]).U32();
        double atMs = header.MsSinceStart(sample.Ticks);
        lastTicks = Math.Max(lastTicks, sample.Ticks);
        if (!threads.TryGetValue(sample.Thread, out Logged? thread))
        {
            threads[sample.Thread] = thread = new Logged();
        }
        thread.EndMs = runningUs < 0 ? atMs : double.PositiveInfinity;
        if (runningUs > 0)
        {
            thread.Samples.Add(new Sample(atMs, runningUs / 1000.0, stacks.NodeOf(sample), SampleCollector.OnCpuType));
            return;
        }
        CloseWait(thread, atMs);
        if (runningUs == SampledFrames.Waiting)
        {
            thread.OpenWait = thread.Samples.Count;
            thread.Samples.Add(new Sample(atMs, 0, stacks.NodeOf(sample), SampleCollector.OffCpuType));
        }
    }

    public void AddWoke(in TraceEvent woke)
    {
        if (woke.Thread.Process.FindThread(new ByteReader(woke.Payload).U64()) is TraceThread woken && threads.TryGetValue(woken, out Logged? thread))
        {
            CloseWait(thread, header.MsSinceStart(woke.Ticks));
        }
    }

    /// <summary>The frames must have their names.</summary>
    public void AddRows(Profile profile, EventSink events, Naming naming)
    {
        // A program that ends by itself lists its methods while it is still sampled.
        long endTicks = Math.Min(lastTicks, Math.Max(events.Clocks.RundownStartTicks, events.LastEventTicks));
        events.NoteTime(endTicks);
        double endMs = header.MsSinceStart(endTicks);
        foreach (Logged thread in threads.Values)
        {
            CloseWait(thread, endMs);
            thread.Samples.RemoveAll(sample => sample.AtMs > endMs);
        }
        RuntimeCollector reports = threads.Keys.First().Process.Reports ?? new(header);
        var marker = new RuntimeWork(stacks.Tree, naming, reports, Collections, threads.Values.SelectMany(thread => thread.Samples));
        var layout = new RowLayout(profile.Time, events.Clocks);
        foreach ((TraceThread thread, Logged logged) in threads.Where(each => each.Value.Samples.Count > 0))
        {
            string kind = events.Clocks.KindOf(thread.Id);
            List<Sample> samples = [.. logged.Samples.OrderBy(sample => sample.AtMs).Select(sample => marker.Mark(thread, kind, sample))];
            layout.Add(events.Processes.List(thread), thread.Id, samples, Math.Min(logged.EndMs, endMs), stacks.Tree.Child(0, MarkerFrames.NotSampled));
        }
        profile.Tables.Add(new ColumnTable("time").With("takenAtMs", layout.TakenAtMs.ToArray()));
    }

    private static void CloseWait(Logged thread, double atMs)
    {
        if (thread.OpenWait >= 0)
        {
            Sample wait = thread.Samples[thread.OpenWait];
            thread.Samples[thread.OpenWait] = wait with { Ms = Math.Max(0, atMs - wait.AtMs) };
        }
        thread.OpenWait = -1;
    }
}
