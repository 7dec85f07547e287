using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Dotflame.Decoder.NetTrace;

/// <summary>Turns samples into rows of time. A sample weighs the time until its thread's next one.</summary>
internal sealed class SampleCollector(Profile profile, TraceHeader header, StackTable stacks)
{
    private sealed class ThreadState
    {
        public readonly StackTable.Trail Trail = new();
        public int Row = -1;
        public long RowStartTicks;
        public long LatestTicks;
    }

    private const uint ManagedSample = 2;
    private readonly MetricRows rows = profile.Time;
    private readonly IndexTable threadIds = new(Limits.Threads, "threads");
    private readonly List<ThreadState> threads = [];

    public long OutOfOrderCount { get; private set; }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public void Add(in EventCursor sample)
    {
        int threadIndex = threadIds.Intern(sample.ThreadId);
        ThreadState thread = threadIndex < threads.Count ? threads[threadIndex] : AddThread(sample.ThreadId);
        int node = stacks.NodeOf(sample.StackId, sample.Ticks, thread.Trail);
        uint storedType = new ByteReader(sample.Payload).U32();
        byte type = (byte)(storedType <= ManagedSample ? storedType : 0);

        // One thread writes all samples, so they are in order unless the clock stepped back.
        long ticks = sample.Ticks;
        if (thread.Row >= 0 && ticks < thread.LatestTicks)
        {
            OutOfOrderCount++;
            ticks = thread.LatestTicks;
        }
        thread.LatestTicks = ticks;

        if (thread.Row >= 0)
        {
            rows.Weight[thread.Row] = header.ToMs(ticks - thread.RowStartTicks);
            if (rows.Node[thread.Row] == node && rows.SampleType[thread.Row] == type)
            {
                rows.Count[thread.Row]++;
                return;
            }
        }
        thread.Row = rows.Add(node, threadIndex, 0, 1);
        thread.RowStartTicks = ticks;
        rows.StartMs.Add(header.ToMs(ticks - header.StartTicks));
        rows.SampleType.Add(type);
    }

    /// <summary>Moves the rows from address nodes to function nodes, joining a thread's neighbours that become equal.</summary>
    public void MoveToFunctionNodes(int[] functionNodeOf)
    {
        var latestRows = new int[threads.Count];
        Array.Fill(latestRows, -1);
        int kept = 0;
        for (int row = 0; row < rows.Length; row++)
        {
            int node = functionNodeOf[rows.Node[row]];
            ref int latest = ref latestRows[rows.Thread[row]];
            if (latest >= 0 && rows.Node[latest] == node && rows.SampleType[latest] == rows.SampleType[row])
            {
                rows.Accumulate(latest, rows.Weight[row], rows.Count[row]);
                continue;
            }
            latest = kept++;
            rows.Node[latest] = node;
            rows.Thread[latest] = rows.Thread[row];
            rows.Weight[latest] = rows.Weight[row];
            rows.Count[latest] = rows.Count[row];
            rows.StartMs[latest] = rows.StartMs[row];
            rows.SampleType[latest] = rows.SampleType[row];
        }
        CollectionsMarshal.SetCount(rows.Node, kept);
        CollectionsMarshal.SetCount(rows.Thread, kept);
        CollectionsMarshal.SetCount(rows.Weight, kept);
        CollectionsMarshal.SetCount(rows.Count, kept);
        CollectionsMarshal.SetCount(rows.StartMs, kept);
        CollectionsMarshal.SetCount(rows.SampleType, kept);
    }

    private ThreadState AddThread(ulong id)
    {
        // On Linux the first thread has the process's id; other systems give no hint.
        profile.Threads.Add(new ProfileThread(id.ToString(), "", id == header.ProcessId ? "main" : null));
        threads.Add(new ThreadState());
        return threads[^1];
    }
}
