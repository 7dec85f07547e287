using System.Runtime.InteropServices;

namespace Dotflame.Decoder.NetTrace.Events;

/// <summary>One row for each event of a metric, held by address node until the frames have names.</summary>
internal sealed class EventRows(TraceHeader header, StackTable stacks)
{
    private record struct Row(int Node, TraceThread Thread, double StartMs, double Weight, string? TypeName);

    private readonly List<Row> rows = [];
    private readonly Dictionary<TraceThread, int> openRows = [];

    public int Count => rows.Count;
    public IEnumerable<double> TimesMs => rows.Select(row => row.StartMs);

    public int[] Map(Func<int, string?, int> ofNodeAndType) => [.. rows.Select(row => ofNodeAndType(row.Node, row.TypeName))];

    public void Add(in TraceEvent current, double weight, string? typeName, double ageMs = 0)
    {
        Limits.Check(rows.Count + 1L, Limits.Rows, "rows of events");
        rows.Add(new Row(stacks.NodeOf(current), current.Thread, header.MsSinceStart(current.Ticks) - ageMs, weight, typeName));
    }

    /// <summary>Weighs each row by the gaps that it stands for. A wait is known only as far as its slice goes.</summary>
    public void StandForGaps(Slices slices, bool timesWaits = false)
    {
        foreach ((TraceThread thread, int index) in openRows.Where(open => double.IsFinite(slices.EndAround(rows[open.Value].StartMs))).ToArray())
        {
            CollectionsMarshal.AsSpan(rows)[index].Weight = double.PositiveInfinity;
            openRows.Remove(thread);
        }
        foreach (ref Row row in CollectionsMarshal.AsSpan(rows))
        {
            row.Weight = slices.WeightAt(row.StartMs) * (timesWaits ? Math.Clamp(slices.EndAround(row.StartMs) - row.StartMs, 0, row.Weight) : row.Weight);
        }
    }

    /// <summary>An earlier start that is still open has lost its stop. Its length is unknown, so it keeps no weight.</summary>
    public void Start(in TraceEvent start)
    {
        openRows[start.Thread] = rows.Count;
        Add(start, 0, null);
    }

    public void Stop(in TraceEvent stop)
    {
        if (openRows.Remove(stop.Thread, out int row))
        {
            Close(row, stop.Ticks);
        }
    }

    /// <summary>Moves out the rows that are chosen by their index and address node. None may be open.</summary>
    public EventRows Extract(Func<int, int, bool> isChosen)
    {
        var chosen = new EventRows(header, stacks);
        int kept = 0;
        for (int index = 0; index < rows.Count; index++)
        {
            if (isChosen(index, rows[index].Node))
            {
                chosen.rows.Add(rows[index]);
            }
            else
            {
                rows[kept++] = rows[index];
            }
        }
        CollectionsMarshal.SetCount(rows, kept);
        return chosen;
    }

    public MetricRows Finish(Profile profile, int[] functionNodeOf, ProcessTable processes, long endTicks)
    {
        foreach (int row in openRows.Values)
        {
            Close(row, endTicks);
        }
        var result = new MetricRows { HasTimes = true };
        result.Reserve(rows.Count);
        var latestMs = new Dictionary<int, double>();
        foreach (Row row in rows)
        {
            int node = functionNodeOf[row.Node];
            int thread = processes.List(row.Thread);
            result.Add(row.TypeName is null ? node : profile.Tree.Child(node, profile.Functions.Type(row.TypeName)), thread, row.Weight, 1);
            // A thread's rows stay in order even if the clock stepped back.
            result.StartMs.Add(latestMs[thread] = Math.Max(row.StartMs, latestMs.GetValueOrDefault(thread)));
        }
        return result;
    }

    private void Close(int index, long ticks)
    {
        ref Row row = ref CollectionsMarshal.AsSpan(rows)[index];
        row.Weight = Math.Max(0, header.MsSinceStart(ticks) - row.StartMs);
    }
}
