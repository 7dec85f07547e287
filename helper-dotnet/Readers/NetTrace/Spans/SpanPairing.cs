using static Dotflame.Decoder.NetTrace.Spans.SpanRow;

namespace Dotflame.Decoder.NetTrace.Spans;

/// <summary>Finds each start's parent, stop and notes. All events are given in time order.</summary>
internal sealed class SpanPairing
{
    /// <summary>The starts of one source, in one request or activity, that wait for a stop without an id of its own.</summary>
    private sealed class Waiting
    {
        public readonly List<int> Rows = [];
        public readonly List<int> Paired = [];
        public int Running;
    }

    private readonly Dictionary<ActivityPath, int> byId = [];
    private readonly Dictionary<ActivityPath, SharedId> sharedIds = [];
    private readonly bool losesNumbers;
    private readonly Dictionary<(SpanSource, ulong), int> byKey = [];
    private readonly HashSet<SpanSource> keyedSources = [];

    public SpanPairing(SpanRow[] rows)
    {
        Rows = rows;
        byId.EnsureCapacity(rows.Length);
        losesNumbers = Array.Exists(rows, row => row.Start.Id.EndsInLostNumber);
        for (int index = 0; index < rows.Length; index++)
        {
            ref SpanRow row = ref rows[index];
            row.HasOwnId = losesNumbers && row.Start.Id.HasLostNumber ? TryShare(index) : !row.Start.Id.IsEmpty && byId.TryAdd(row.Start.Id, index);
            if (row.Start.Key != 0)
            {
                byKey.TryAdd((row.Start.Source, row.Start.Key), index);
                keyedSources.Add(row.Start.Source);
            }
        }
    }

    public SpanRow[] Rows { get; }

    /// <summary>The innermost row whose id is this one or an ancestor of it, at that time.</summary>
    public int RowAt(ActivityPath id, long ticks)
    {
        for (; !id.IsEmpty; id = id.Parent(losesNumbers))
        {
            int row = byId.TryGetValue(id, out int only) ? only : sharedIds.GetValueOrDefault(id)?.RowAt(ticks) ?? None;
            if (row != None)
            {
                return row;
            }
        }
        return None;
    }

    /// <summary>Whether the row at an id depends on the time.</summary>
    public bool IsShared(ActivityPath id) => losesNumbers && id.HasLostNumber;

    public int RowOfKey(SpanSource source, ulong key) => byKey.GetValueOrDefault((source, key), None);

    public void AddStops(TimeLog<SpanEvent> stops, bool hasLostEvents)
    {
        var unpaired = new List<SpanEvent>();
        foreach (ref readonly SpanEvent stop in stops)
        {
            if (TryEnd(RowOfKey(stop.Source, stop.Key), stop) || TryEndById(stop) || TryEndShared(stop, hasLostEvents))
            {
                continue;
            }
            if (stop.Key == 0 || !keyedSources.Contains(stop.Source))
            {
                unpaired.Add(stop);
            }
        }
        FindParents();
        if (!hasLostEvents)
        {
            PairByElimination(unpaired);
        }
        foreach (ref SpanRow row in Rows.AsSpan())
        {
            row.IsUntimed |= hasLostEvents;
        }
    }

    /// <summary>Returns the row that it is about, if any.</summary>
    public int AddNote(in SpanEvent note)
    {
        int index = note.Role == SpanEventRole.Method && sharedIds.TryGetValue(note.Id, out SharedId? shared)
            ? shared.StartedBy(note.Thread, note.Ticks)
            : RowAt(note.Id, note.Ticks);
        while (index != None && Rows[index].Start.Source != note.Source)
        {
            index = Rows[index].Parent;
        }
        if (index == None || !Rows[index].MayRunAt(note.Ticks))
        {
            return None;
        }
        ref SpanRow row = ref Rows[index];
        row.Failed |= note.Failed || note.Role == SpanEventRole.Failure;
        row.HttpStatus = note.Role == SpanEventRole.Status ? note.Status : row.HttpStatus;
        // An error page is routed too, and a redirect is sent too, but later.
        row.Detail = row.Detail == SpanEvent.NoText ? note.Text : row.Detail;
        row.BodyTicks = note.Role == SpanEventRole.BodyStart ? note.Ticks : row.BodyTicks;
        return index;
    }

    /// <summary>A start of another source has only the id of the span around it.</summary>
    private bool TryShare(int index)
    {
        SpanEvent start = Rows[index].Start;
        if (!sharedIds.TryGetValue(start.Id, out SharedId? shared))
        {
            sharedIds[start.Id] = new SharedId(Rows, index);
        }
        else if (shared.Source == start.Source)
        {
            shared.Add(index);
        }
        return shared is null || shared.Source == start.Source;
    }

    private void FindParents()
    {
        for (int index = 0; index < Rows.Length; index++)
        {
            SpanEvent start = Rows[index].Start;
            int parent = RowAt(Rows[index].HasOwnId ? start.Id.Parent(losesNumbers) : start.Id, start.Ticks);
            Rows[index].Parent = parent < index ? parent : None;
        }
    }

    private bool TryEndShared(in SpanEvent stop, bool hasLostEvents)
    {
        if (stop.Key != 0 || !sharedIds.TryGetValue(stop.Id, out SharedId? shared) || shared.Source != stop.Source)
        {
            return false;
        }
        if (!hasLostEvents)
        {
            TryEnd(shared.TakeStop(stop.Ticks), stop);
        }
        return true;
    }

    private bool TryEndById(in SpanEvent stop) => byId.TryGetValue(stop.Id, out int row) && (stop.Key == 0 || Rows[row].Start.Key == 0) && TryEnd(row, stop);

    private bool TryEnd(int index, in SpanEvent stop)
    {
        if (index == None || Rows[index].HasStop || Rows[index].Start.Source != stop.Source || stop.Ticks < Rows[index].Start.Ticks)
        {
            return false;
        }
        ref SpanRow row = ref Rows[index];
        (row.StopThread, row.StopTicks, row.Failed, row.HttpStatus) = (stop.Thread, stop.Ticks, stop.Failed, stop.Status);
        // An activity is often named after it has started.
        row.Start.Text = stop.Text == SpanEvent.NoText ? row.Start.Text : stop.Text;
        return true;
    }

    /// <summary>
    /// A stop lacks its start's id in a trace without ids, where Npgsql writes it from the caller's context, and where an
    /// HTTP call was made inside another. It then ends a start only if no other was running that it could belong to.
    /// </summary>
    private void PairByElimination(List<SpanEvent> stops)
    {
        var groups = new Dictionary<(TraceProcess, SpanSource, int Owner), Waiting>();
        int next = 0;
        foreach (SpanEvent stop in stops)
        {
            for (; next < Rows.Length && Rows[next].Start.Ticks <= stop.Ticks; next++)
            {
                ref SpanRow row = ref Rows[next];
                if (!row.HasStop && !row.IsUntimed && row.Start.Key == 0 && (!row.HasOwnId || row.Start.Source is SpanSource.Http or SpanSource.NpgsqlSql))
                {
                    Waiting joined = GroupOf(groups, row.Start, row.Parent);
                    joined.Rows.Add(next);
                    joined.Running++;
                }
            }
            Eliminate(GroupOf(groups, stop, RowAt(stop.Id, stop.Ticks)), stop);
        }
    }

    private Waiting GroupOf(Dictionary<(TraceProcess, SpanSource, int), Waiting> groups, in SpanEvent edge, int owner)
    {
        while (owner != None && (edge.Source == SpanSource.Hosting || Rows[owner].Kind is SpanKind.Http or SpanKind.Database || !Rows[owner].MayRunAt(edge.Ticks)))
        {
            owner = Rows[owner].Parent;
        }
        (TraceProcess, SpanSource, int) key = (edge.Thread.Process, edge.Source, owner);
        return groups.GetValueOrDefault(key) ?? (groups[key] = new Waiting());
    }

    private void Eliminate(Waiting group, in SpanEvent stop)
    {
        if (group.Running == 0)
        {
            // Something began before the recording and ran until now, so any stop so far may have been its own.
            group.Paired.ForEach(row => (Rows[row].StopThread, Rows[row].IsUntimed) = (null, true));
            group.Paired.Clear();
            return;
        }
        bool isOfUnknownStart = !stop.Id.IsEmpty && RowAt(stop.Id, stop.Ticks) == None;
        if (group.Rows is [int only] && !isOfUnknownStart && TryEnd(only, stop))
        {
            group.Paired.Add(only);
        }
        else
        {
            // Those before the last that is marked have been marked already.
            for (int at = group.Rows.Count - 1; at >= 0 && !Rows[group.Rows[at]].IsUntimed; at--)
            {
                Rows[group.Rows[at]].IsUntimed = true;
            }
        }
        if (--group.Running == 0)
        {
            group.Rows.Clear();
        }
    }
}
