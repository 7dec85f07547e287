using System.Runtime.InteropServices;
using static Dotflame.Decoder.NetTrace.Spans.SpanRow;

namespace Dotflame.Decoder.NetTrace.Spans;

/// <summary>Gathers requests and calls. A file is in time order only within a thread, so they are paired at its end.</summary>
internal sealed class SpanCollector
{
    private readonly TraceHeader header;
    private readonly StackTable stacks;
    private readonly SlicedEvents sliced;
    private readonly SpanTexts texts = new();
    private readonly SpanEventReader reader;
    private readonly List<SpanEvent> starts = [];
    private readonly List<SpanEvent> stops = [];
    private readonly List<SpanEvent> notes = [];
    private long damagedCount;
    private SpanPairing? pairing;

    /// <summary>The row of each span in the table, and for each row the span that it is shown as or lies in.</summary>
    private int[] kept = [];
    private int[] spanOfRow = [];

    public SpanCollector(TraceHeader header, StackTable stacks, SlicedEvents sliced)
    {
        (this.header, this.stacks, this.sliced) = (header, stacks, sliced);
        reader = new SpanEventReader(texts);
    }

    public int Count => kept.Length;

    /// <summary>Each span's start, and its stop if it has one, in the order of the spans.</summary>
    public IEnumerable<(TraceThread Thread, long Ticks, int Span, bool IsStart)> Edges
    {
        get
        {
            for (int span = 0; span < kept.Length; span++)
            {
                SpanRow row = pairing!.Rows[kept[span]];
                yield return (row.Start.Thread, row.Start.Ticks, span, true);
                if (row.StopThread is not null)
                {
                    yield return (row.StopThread, row.StopTicks, span, false);
                }
            }
        }
    }

    /// <summary>The innermost span whose activity id is this one or an ancestor of it, or -1.</summary>
    public int SpanAt(Guid activityId, long ticks) => SpanOf(pairing?.RowAt(ActivityPath.Of(activityId), ticks) ?? None);

    /// <summary>Whether the span at an id depends on the time.</summary>
    public bool IsShared(Guid activityId) => pairing?.IsShared(ActivityPath.Of(activityId)) ?? false;

    /// <summary>-1 for a span outside every followed request, and for -1.</summary>
    public int RequestOf(int span) => span != None && pairing!.Rows[kept[span]].Request is not None and int request && IsFollowed(pairing.Rows[request]) ? SpanOf(request) : None;

    public void Add(in TraceEvent current)
    {
        SpanEvent read;
        try
        {
            read = reader.Read(current.Type.Kind, current.Payload);
        }
        catch (DecodeException)
        {
            damagedCount++;
            return;
        }
        if (read.Role == SpanEventRole.None)
        {
            return;
        }
        (read.Thread, read.Ticks, read.Id) = (current.Thread, current.Ticks, ActivityPath.Of(current.ActivityId));
        read.Node = read.Role == SpanEventRole.Start ? stacks.NodeOf(current) : 0;
        List<SpanEvent> events = read.Role switch { SpanEventRole.Start => starts, SpanEventRole.Stop => stops, _ => notes };
        Limits.Check(events.Count + 1L, Limits.Spans, "requests and calls");
        Limits.Check(texts.PathByteCount, Limits.BufferBytes, "bytes of requests' paths");
        events.Add(read);
    }

    /// <summary>Npgsql reports a failed command only by throwing inside it.</summary>
    public void AddException(in TraceEvent thrown)
    {
        if (MemoryMarshal.Cast<byte, char>(thrown.Payload).StartsWith("Npgsql."))
        {
            Add(thrown);
        }
    }

    /// <summary>Must come before the profile's threads are described.</summary>
    public void AddTo(Profile profile, int[] functionNodeOf, ProcessTable processes, long endTicks, long lostEvents)
    {
        if (damagedCount > 0)
        {
            profile.Warnings.Add(new Warning("unreadable-spans", $"{damagedCount:N0} events of requests or calls could not be read, and were skipped."));
        }
        if (starts.Count == 0)
        {
            if (stops.Count > 0)
            {
                profile.SpanGaps.Add(new Warning("spans-no-starts", "The recording has the ends of requests or calls but not their starts: record for longer, with dotflame record --requests."));
            }
            return;
        }
        SpanRow[] rows = Pair(hasLostEvents: lostEvents + damagedCount > 0);
        ChooseRows(rows);
        sliced.Requests.Calibrate(
            rows.Where(row => row.Start.Source == SpanSource.Hosting).Select(row => header.MsSinceStart(row.Start.Ticks)),
            rows[0].Start.Thread.Process.Reports?.Counters.Of("Microsoft.AspNetCore.Hosting", "requests-per-second"));
        if (kept.Length > 0)
        {
            var naming = new SpanNaming(texts);
            AddTables(profile, rows, naming.NameAll(rows, kept, profile.SpanNames), functionNodeOf, processes, endTicks);
            profile.SpanGaps.AddRange(SpanGaps.Of(rows, kept, naming, lostEvents + damagedCount));
        }
    }

    /// <summary>Empties the list. Events of the same time keep the file's order.</summary>
    private static T[] TakeInTimeOrder<T>(List<SpanEvent> events, Func<SpanEvent, T> convert)
    {
        var order = new (long Ticks, int Index)[events.Count];
        for (int index = 0; index < order.Length; index++)
        {
            order[index] = (CollectionsMarshal.AsSpan(events)[index].Ticks, index);
        }
        Array.Sort(order);
        T[] sorted = Array.ConvertAll(order, each => convert(events[each.Index]));
        events.Clear();
        events.TrimExcess();
        return sorted;
    }

    private Slices SlicesOf(in SpanRow row) => row.Start.Source == SpanSource.Hosting ? sliced.Requests : sliced.Details;

    /// <summary>Whether all that happened inside it was recorded.</summary>
    private bool IsFollowed(in SpanRow row)
    {
        double startMs = header.MsSinceStart(row.Start.Ticks);
        return !sliced.Details.IsGapAfter(startMs) || (row.HasStop && header.MsSinceStart(row.StopTicks) <= sliced.Details.EndAround(startMs));
    }

    /// <summary>A request that outlasted its slice has no latency, so those of its route that have one stand for it.</summary>
    private double[] WeighRows(SpanRow[] rows, int[] names)
    {
        double[] weights = Array.ConvertAll(kept, row => SlicesOf(rows[row]).WeightAt(header.MsSinceStart(rows[row].Start.Ticks)));
        (double[] all, double[] timed) = (new double[names.Max() + 1], new double[names.Max() + 1]);
        for (int span = 0; span < kept.Length; span++)
        {
            all[names[span]] += weights[span];
            timed[names[span]] += rows[kept[span]].IsCutOff ? 0 : weights[span];
        }
        return [.. weights.Select((weight, span) => timed[names[span]] == 0 ? weight : rows[kept[span]].IsCutOff ? 0 : weight * (all[names[span]] / timed[names[span]]))];
    }

    private double EndMsOf(in SpanRow row, long endTicks)
    {
        double startMs = header.MsSinceStart(row.Start.Ticks);
        return Math.Max(startMs, row.HasStop ? header.MsSinceStart(row.StopTicks) : row.IsUntimed ? 0 : Math.Min(header.MsSinceStart(endTicks), SlicesOf(row).EndAround(startMs)));
    }

    /// <summary>A WebSocket begins with the status 101, or from HTTP/2 on with the method CONNECT.</summary>
    private bool IsUpgraded(in SpanRow row) =>
        row.Start.Source == SpanSource.Hosting && (row.HttpStatus == 101 || (row.HttpStatus < 300 && texts[row.Start.Text] == "CONNECT"));

    private int SpanOf(int row) => row == None ? None : spanOfRow[row];

    private SpanRow[] Pair(bool hasLostEvents)
    {
        pairing = new SpanPairing(TakeInTimeOrder(starts, start => new SpanRow(start)));
        pairing.AddStops(TakeInTimeOrder(stops, stop => stop), hasLostEvents);
        var connections = new ConnectionWaits(pairing.Rows, texts, header);
        foreach (SpanEvent note in TakeInTimeOrder(notes, note => note))
        {
            connections.Add(pairing.AddNote(note), note);
        }
        connections.Finish();
        SpanNesting.JoinCommands(pairing.Rows);
        SpanNesting.FindRequests(pairing);
        foreach (ref SpanRow row in pairing.Rows.AsSpan())
        {
            row.IsCutOff = !row.HasStop && SlicesOf(row).IsGapAfter(header.MsSinceStart(row.Start.Ticks));
            row.IsUntimed |= row.IsCutOff;
        }
        return pairing.Rows;
    }

    /// <summary>Where Npgsql's commands come with their statements, its activities without one only open connections.</summary>
    private void ChooseRows(SpanRow[] rows)
    {
        bool hasStatements = Array.Exists(rows, row => row.Start.Source is SpanSource.NpgsqlSql or SpanSource.NpgsqlActivity && row.Start.Text != SpanEvent.NoText);
        var chosen = new List<int>(rows.Length);
        spanOfRow = new int[rows.Length];
        for (int index = 0; index < rows.Length; index++)
        {
            ref SpanRow row = ref rows[index];
            if (row.SameAs != None || (hasStatements && row.Start is { Source: SpanSource.NpgsqlActivity, Text: SpanEvent.NoText }))
            {
                spanOfRow[index] = SpanOf(row.SameAs != None ? row.SameAs : row.Parent);
                continue;
            }
            spanOfRow[index] = chosen.Count;
            chosen.Add(index);
        }
        kept = [.. chosen];
    }

    private void AddTables(Profile profile, SpanRow[] rows, int[] names, int[] functionNodeOf, ProcessTable processes, long endTicks)
    {
        T[] Column<T>(Func<SpanRow, T> valueOf) => Array.ConvertAll(kept, row => valueOf(rows[row]));
        double Within(in SpanRow row, double partMs) => Math.Clamp(partMs, 0, EndMsOf(row, endTicks) - header.MsSinceStart(row.Start.Ticks));
        var paths = new List<byte>(texts.PathByteCount);
        int[] pathEnds = Column(row =>
        {
            paths.AddRange(texts.Path(row.Start.Path));
            return paths.Count;
        });
        profile.Tables.Add(new ColumnTable("spans:spans")
            .With("kind", Column(row => (byte)row.Kind))
            .With("status", Column(row => (byte)row.Status))
            .With("name", names)
            .With("request", Column(row => SpanOf(row.Request)))
            .With("thread", Column(row => processes.List(row.Start.Thread)))
            .WithNodes("node", Column(row => functionNodeOf[row.Start.Node]))
            .With("startMs", Column(row => header.MsSinceStart(row.Start.Ticks)))
            .With("endMs", Column(row => EndMsOf(row, endTicks)))
            .With("queuedMs", Column(row => Within(row, row.QueuedMs)))
            .With("connectingMs", Column(row => Within(row, row.ConnectingMs)))
            .With("bodyMs", Column(row => row.BodyTicks == 0 ? 0 : Within(row, EndMsOf(row, endTicks) - header.MsSinceStart(row.BodyTicks))))
            .With("statusCode", Column(row => (int)row.HttpStatus))
            .With("isStream", Column(row => (byte)(IsUpgraded(row) ? 1 : 0)))
            .With("standsFor", WeighRows(rows, names))
            .With("isFollowed", Column(row => (byte)(IsFollowed(row) ? 1 : 0)))
            .With("pathEnd", pathEnds));
        profile.Tables.Add(new ColumnTable("spans:spanPaths").With("bytes", paths.ToArray()));
    }
}
