using static Dotflame.Decoder.NetTrace.Spans.SpanRow;

namespace Dotflame.Decoder.NetTrace.Spans;

/// <summary>What follows from one span lying in another: which are the same command, and which request each belongs to.</summary>
internal static class SpanNesting
{
    /// <summary>EF Core and its driver each report a command, and Npgsql does so twice. The outermost stands for all.</summary>
    public static void JoinCommands(SpanRow[] rows)
    {
        var latestOfThread = new Dictionary<TraceThread, int>();
        for (int index = 0; index < rows.Length; index++)
        {
            ref SpanRow row = ref rows[index];
            if (row.Kind != SpanKind.Database)
            {
                continue;
            }
            // An id does not name its parent where the trace has none, or where it has run out of room.
            int latest = latestOfThread.GetValueOrDefault(row.Start.Thread, None);
            int outer = row.HasOwnId && row.Parent != None && MayBeLayerOf(row, rows[row.Parent]) ? row.Parent
                : latest != None && MayBeLayerOf(row, rows[latest]) && Repeats(row.Start, rows[latest].Start) ? latest : None;
            latestOfThread[row.Start.Thread] = index;
            if (outer != None)
            {
                row.SameAs = rows[outer].SameAs == None ? outer : rows[outer].SameAs;
                Join(ref rows[row.SameAs], row);
            }
        }
    }

    /// <summary>Work that a request leaves behind keeps its id, but what starts after its end is no part of it.</summary>
    public static void FindRequests(SpanPairing pairing)
    {
        SpanRow[] rows = pairing.Rows;
        bool hasRequests = Array.Exists(rows, row => row.Kind == SpanKind.Request);
        for (int index = 0; index < rows.Length; index++)
        {
            ref SpanRow row = ref rows[index];
            int parent = row.Parent != None ? row.Parent : pairing.RowOfKey(SpanSource.Activity, row.Start.ParentKey);
            int request = parent != None && parent < index ? rows[parent].Request : None;
            row.Request = request != None && rows[request].MayRunAt(row.Start.Ticks) ? request : None;
            // Without an id, an activity whose parent is unknown may well be in a request.
            bool isJob = row is { Kind: SpanKind.Activity, Request: None } && (row.HasOwnId || row.Start.ParentKey == 0 || !hasRequests)
                && (parent == None || !rows[parent].MayRunAt(row.Start.Ticks));
            if (isJob || row.Kind == SpanKind.Request)
            {
                (row.Kind, row.Request) = (SpanKind.Request, index);
            }
            // dotnet-trace's profile has no ids of commands, and no event for one that fails. Nor does a reader that is never closed have one.
            row.IsUntimed |= row.Kind == SpanKind.Database
                && ((row.Request != None && rows[row.Request].HasStop) || (row.Start.Key == 0 && row.Start.Source is SpanSource.EntityFramework or SpanSource.SqlClient));
        }
    }

    private static bool MayBeLayerOf(in SpanRow inner, in SpanRow outer) => outer.MayRunAt(inner.Start.Ticks) && (outer.Start.Source, inner.Start.Source)
        is (SpanSource.EntityFramework, not SpanSource.EntityFramework) or (SpanSource.NpgsqlSql, SpanSource.NpgsqlActivity);

    private static bool Repeats(in SpanEvent inner, in SpanEvent outer) => inner.Text == outer.Text || (inner.Text == SpanEvent.NoText && inner.Id.IsEmpty);

    private static void Join(ref SpanRow outer, in SpanRow inner)
    {
        outer.Failed |= inner.Failed;
        outer.Start.Text = outer.Start.Text == SpanEvent.NoText ? inner.Start.Text : outer.Start.Text;
        if (!outer.HasStop && (inner.HasStop || inner.Start.Key != 0))
        {
            (outer.StopThread, outer.StopTicks, outer.IsUntimed) = (inner.StopThread, inner.StopTicks, inner.IsUntimed);
        }
    }
}
