using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Dotflame.Decoder.NetTrace;

/// <summary>Turns the samples of the runtime's sampler, or those of the kernel, into rows of time.</summary>
internal sealed class SampleCollector(MetricRows rows, TraceHeader header, StackTable stacks, ProcessTable processes)
{
    private sealed class ThreadState
    {
        public int Row = -1;
        public bool NeedsNewRow;
        public long RowStartTicks;
        public long LatestTicks = long.MinValue;
        public int LatestRound = -1;
        public double LatestKernelStartMs;
    }

    public const double UsualPeriodMs = 1;
    private const uint ManagedSample = 2;
    private const byte UnknownType = 0;
    private const byte AbsentType = 3;
    public const byte OnCpuType = 4;
    public const byte OffCpuType = 5;
    public const byte PreemptedType = 6;
    public const byte PausedType = 7;

    // One missed round happens to a thread that is briefly out of reach; several mean that it has left managed code.
    private const int RoundsUntilAbsent = 3;
    private readonly double periodMs = header.SamplingPeriodNs > 0 ? header.SamplingPeriodNs / 1e6 : UsualPeriodMs;
    private readonly List<ThreadState> threads = [];

    /// <summary>When each of the sampler's passes over the threads began. A pass ends when a thread comes up again.</summary>
    private readonly List<long> roundStartTicks = [0];

    public long OutOfOrderCount { get; private set; }
    public long RuntimeSampleCount { get; private set; }
    public long CpuSampleCount { get; private set; }

    /// <summary>CPU samples and context switches.</summary>
    public long KernelSampleCount { get; private set; }

    /// <summary>The runtime samples waiting threads too, so a sample weighs the time until its thread's next one.</summary>
    public void AddRuntimeSample(in TraceEvent sample)
    {
        RuntimeSampleCount++;
        ThreadState thread = StateOf(sample.Thread);
        int node = stacks.NodeOf(sample);
        uint storedType = new ByteReader(sample.Payload).U32();
        byte type = (byte)(storedType <= ManagedSample ? storedType : UnknownType);

        // One thread writes all samples, so they are in order unless the clock stepped back.
        long ticks = sample.Ticks;
        if (ticks < thread.LatestTicks)
        {
            OutOfOrderCount++;
            ticks = thread.LatestTicks;
        }
        if (thread.LatestRound == roundStartTicks.Count - 1)
        {
            roundStartTicks.Add(ticks);
        }
        if (thread.Row >= 0 && roundStartTicks.Count - 2 - thread.LatestRound >= RoundsUntilAbsent)
        {
            long leftTicks = Math.Clamp(roundStartTicks[thread.LatestRound + 1], thread.LatestTicks, ticks);
            rows.Weight[thread.Row] = header.MsBetween(thread.RowStartTicks, leftTicks);
            StartRow(thread, sample.Thread, rows.Node[thread.Row], leftTicks, AbsentType, 0);
        }
        thread.LatestTicks = ticks;
        thread.LatestRound = roundStartTicks.Count - 1;

        if (thread.Row >= 0)
        {
            rows.Weight[thread.Row] = header.MsBetween(thread.RowStartTicks, ticks);
            if (rows.Node[thread.Row] == node && rows.SampleType[thread.Row] == type && !thread.NeedsNewRow)
            {
                rows.Count[thread.Row]++;
                return;
            }
        }
        StartRow(thread, sample.Thread, node, ticks, type, 1);
    }

    public void BeginNewRows() => threads.ForEach(thread => thread.NeedsNewRow = true);

    /// <summary>Spreads the rows of each slice evenly over the gaps beside it. Returns when, and over how long, each row's samples were taken.</summary>
    public ColumnTable Stretch(Slices slices)
    {
        (double[] takenAtMs, double[] takenForMs) = ([.. rows.StartMs], [.. rows.Weight]);
        for (int row = 0; row < takenAtMs.Length; row++)
        {
            // A thread's last sample weighs nothing, which in a short slice would leave out much.
            double endMs = takenAtMs[row] + takenForMs[row] + (threads[rows.Thread[row]].Row == row ? periodMs : 0);
            rows.StartMs[row] = slices.Stretch(takenAtMs[row]);
            rows.Weight[row] = slices.Stretch(endMs) - rows.StartMs[row];
            takenForMs[row] = Math.Max(0, Math.Min(endMs, slices.EndAround(takenAtMs[row])) - takenAtMs[row]);
        }
        return new ColumnTable("time").With("takenAtMs", takenAtMs).With("takenForMs", takenForMs);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void StartRow(ThreadState thread, TraceThread owner, int node, long ticks, byte type, uint count)
    {
        thread.Row = rows.Add(node, owner.ProfileIndex, 0, count);
        thread.RowStartTicks = ticks;
        thread.NeedsNewRow &= count == 0;
        rows.StartMs.Add(header.ToMs(ticks - header.StartTicks));
        rows.SampleType.Add(type);
    }

    /// <summary>The kernel samples only running threads, so the gap to the next sample says nothing.</summary>
    public void AddCpuSample(in TraceEvent sample)
    {
        CpuSampleCount++;
        double weightMs = new ByteReader(sample.Payload).VarInt() * periodMs;
        AddKernelRow(sample.Thread, stacks.NodeOf(sample), header.MsSinceStart(sample.Ticks), weightMs, OnCpuType);
    }

    /// <summary>
    /// The recorder, one-collect, dates a switch to when the thread left its core, although PerfView takes the date for its return.
    /// Time before the recording is left out. Returns when the thread ran again.
    /// </summary>
    public long AddContextSwitch(in TraceEvent left)
    {
        long resumedTicks = long.CreateSaturating((Int128)left.Ticks + new ByteReader(left.Payload).VarInt());
        double startMs = header.MsSinceStart(left.Ticks);
        AddKernelRow(left.Thread, stacks.Tree.Child(stacks.NodeOf(left), MarkerFrames.OffCpu), startMs, header.MsSinceStart(resumedTicks) - startMs, OffCpuType);
        return resumedTicks;
    }

    /// <summary>Moves the rows from address nodes to function nodes, and may join a thread's neighbours that become equal.</summary>
    public void MoveToFunctionNodes(int[] functionNodeOf, bool joins)
    {
        if (!joins)
        {
            foreach (ref int node in CollectionsMarshal.AsSpan(rows.Node))
            {
                node = functionNodeOf[node];
            }
            return;
        }
        var latestRows = new int[threads.Count];
        Array.Fill(latestRows, -1);
        Span<int> nodes = CollectionsMarshal.AsSpan(rows.Node), owners = CollectionsMarshal.AsSpan(rows.Thread);
        Span<double> weights = CollectionsMarshal.AsSpan(rows.Weight), startsMs = CollectionsMarshal.AsSpan(rows.StartMs);
        Span<uint> counts = CollectionsMarshal.AsSpan(rows.Count);
        Span<byte> types = CollectionsMarshal.AsSpan(rows.SampleType);
        int kept = 0;
        for (int row = 0; row < nodes.Length; row++)
        {
            if (KernelSampleCount > 0 && types[row] < OnCpuType)
            {
                continue;
            }
            int node = functionNodeOf[nodes[row]];
            ref int latest = ref latestRows[owners[row]];
            if (latest >= 0 && nodes[latest] == node && types[latest] == types[row] && Adjoin(latest, row))
            {
                rows.Accumulate(latest, weights[row], counts[row]);
                continue;
            }
            latest = kept++;
            (nodes[latest], owners[latest], weights[latest]) = (node, owners[row], weights[row]);
            (counts[latest], startsMs[latest], types[latest]) = (counts[row], startsMs[row], types[row]);
        }
        CollectionsMarshal.SetCount(rows.Node, kept);
        CollectionsMarshal.SetCount(rows.Thread, kept);
        CollectionsMarshal.SetCount(rows.Weight, kept);
        CollectionsMarshal.SetCount(rows.Count, kept);
        CollectionsMarshal.SetCount(rows.StartMs, kept);
        CollectionsMarshal.SetCount(rows.SampleType, kept);
    }

    /// <summary>The kernel's rows have gaps between them, and a joined row must not cover one.</summary>
    private bool Adjoin(int earlier, int later) =>
        KernelSampleCount == 0 || Math.Abs(rows.StartMs[later] - rows.StartMs[earlier] - rows.Weight[earlier]) <= periodMs / 2;

    public void AddKernelRow(TraceThread owner, int node, double startMs, double weightMs, byte type, uint count = 1)
    {
        KernelSampleCount++;
        ThreadState thread = StateOf(owner);
        // A thread's rows are in order of time. The weight does not depend on the order, so nothing is lost.
        thread.LatestKernelStartMs = Math.Max(startMs, thread.LatestKernelStartMs);
        rows.Add(node, owner.ProfileIndex, weightMs, count);
        rows.StartMs.Add(thread.LatestKernelStartMs);
        rows.SampleType.Add(type);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private ThreadState StateOf(TraceThread thread)
    {
        int index = processes.List(thread);
        if (index == threads.Count)
        {
            threads.Add(new ThreadState());
        }
        return threads[index];
    }
}
