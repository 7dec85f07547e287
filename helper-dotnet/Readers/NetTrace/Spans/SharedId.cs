using static Dotflame.Decoder.NetTrace.Spans.SpanRow;

namespace Dotflame.Decoder.NetTrace.Spans;

/// <summary>The rows that began with one activity id, in time order. Only time can tell them apart.</summary>
internal sealed class SharedId(SpanRow[] rows, int first)
{
    private readonly List<int> members = [first];

    /// <summary>By member: when it and all before it had stopped.</summary>
    private long[] allStopped = [];
    private int stopCount;

    public SpanSource Source => rows[first].Start.Source;

    public void Add(int row) => members.Add(row);

    /// <summary>The row that a stop ends. If it could be several, they all stay without a duration.</summary>
    public int TakeStop(long ticks)
    {
        int latest = LatestAt(ticks);
        if (latest < stopCount)
        {
            return None;
        }
        if (latest == stopCount++ && !rows[members[latest]].IsUntimed)
        {
            return members[latest];
        }
        for (int at = latest; at >= stopCount - 1 && !rows[members[at]].IsUntimed; at--)
        {
            rows[members[at]].IsUntimed = true;
        }
        return None;
    }

    /// <summary>The only member that can be running. Call it once all stops have been taken.</summary>
    public int RowAt(long ticks)
    {
        if (allStopped.Length == 0)
        {
            long latestStop = 0;
            allStopped = [.. members.Select(row => latestStop = Math.Max(latestStop, rows[row].HasStop ? rows[row].StopTicks : long.MaxValue))];
        }
        int latest = LatestAt(ticks);
        return latest == 0 || (latest > 0 && allStopped[latest - 1] <= ticks) ? members[latest] : None;
    }

    /// <summary>The member that a thread has just started, before any other could.</summary>
    public int StartedBy(TraceThread thread, long ticks)
    {
        const int MostThreads = 64;
        int latest = LatestAt(ticks);
        for (int at = latest; at >= 0 && at > latest - MostThreads; at--)
        {
            if (rows[members[at]].Start.Thread == thread)
            {
                return members[at];
            }
        }
        return None;
    }

    private int LatestAt(long ticks)
    {
        (int low, int high) = (0, members.Count);
        while (low < high)
        {
            int middle = (low + high) / 2;
            (low, high) = rows[members[middle]].Start.Ticks <= ticks ? (middle + 1, high) : (low, middle);
        }
        return low - 1;
    }
}
