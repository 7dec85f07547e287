namespace Dotflame.Decoder.NetTrace.Events;

/// <summary>Times each compilation from its start to its method's load on the same thread.</summary>
internal sealed class JitTimes(TraceHeader header)
{
    private sealed record Entry(TraceProcess Process, ulong MethodId, ulong ModuleId, double StartMs, Function Method)
    {
        public double NestedMs { get; set; }
        public double OwnMs { get; set; }
        public bool IsBackground { get; set; }
    }

    private enum Tier { Optimized = 4, Instrumented = 6, OptimizedInstrumented = 7 }

    // Failed compilations never close, and must not make each later search longer.
    private const int MostOpenOnAThread = 64;
    private const int TierShift = 7;
    private readonly List<Entry> entries = [];
    private readonly Dictionary<TraceThread, List<Entry>> openByThread = [];

    /// <summary>When each thread was compiling.</summary>
    public List<(TraceThread Thread, Interval Time)> Outermost { get; } = [];

    public void Start(in TraceEvent started)
    {
        Limits.Check(entries.Count + 1L, Limits.MethodBodies, "compiled methods");
        var reader = new ByteReader(started.Payload);
        (ulong methodId, ulong moduleId) = (reader.U64(), reader.U64());
        reader.Skip(8); // token, IL size
        entries.Add(new Entry(started.Thread.Process, methodId, moduleId, header.MsSinceStart(started.Ticks), MethodMap.ReadMethod(ref reader, "")));
        if (!openByThread.TryGetValue(started.Thread, out List<Entry>? open))
        {
            openByThread[started.Thread] = open = [];
        }
        if (open.Count == MostOpenOnAThread)
        {
            open.RemoveAt(0);
        }
        open.Add(entries[^1]);
    }

    public void Load(in TraceEvent loaded)
    {
        if (!openByThread.TryGetValue(loaded.Thread, out List<Entry>? open))
        {
            return;
        }
        var reader = new ByteReader(loaded.Payload);
        ulong methodId = reader.U64();
        int level = open.FindLastIndex(candidate => candidate.MethodId == methodId);
        if (level < 0)
        {
            return;
        }
        reader.Skip(24); // module id, address, size, token
        Entry entry = open[level];
        entry.IsBackground = (Tier)(reader.U32() >> TierShift & 7) is Tier.Optimized or Tier.Instrumented or Tier.OptimizedInstrumented;
        double elapsedMs = Math.Max(0, header.MsSinceStart(loaded.Ticks) - entry.StartMs);
        entry.OwnMs = Math.Max(0, elapsedMs - open.Skip(level).Sum(inner => inner.NestedMs));
        open.RemoveRange(level, open.Count - level);
        if (level > 0)
        {
            open[^1].NestedMs += elapsedMs;
        }
        // A compilation that failed stays open, so only one that has ended can hold another.
        while (Outermost is [.., var inner] && inner.Thread == loaded.Thread && inner.Time.StartMs >= entry.StartMs)
        {
            Outermost.RemoveAt(Outermost.Count - 1);
        }
        Outermost.Add((loaded.Thread, new Interval(entry.StartMs, entry.StartMs + elapsedMs)));
    }

    public List<Compilation> Finish() => [.. entries.OrderBy(entry => entry.StartMs).Select(entry =>
        new Compilation(entry.StartMs, entry.OwnMs, entry.Method with { Module = entry.Process.Methods.ModuleName(entry.ModuleId) }, entry.IsBackground))];
}
