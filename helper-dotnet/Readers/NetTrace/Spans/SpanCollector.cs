using System.Runtime.InteropServices;
using Dotflame.Decoder.NetTrace.Tasks;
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
    private readonly TimeLog<SpanEvent> starts = new();
    private readonly TimeLog<SpanEvent> stops = new();
    private readonly TimeLog<SpanEvent> notes = new();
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

    /// <summary>Each span's start, and its stop if it has one.</summary>
    public TimeLog<TaskEvent> ListEdges()
    {
        var edges = new TimeLog<TaskEvent>();
        for (int span = 0; span < kept.Length; span++)
        {
            ref SpanRow row = ref pairing!.Rows[kept[span]];
            edges.Add(new TaskEvent { Thread = row.Start.Thread.Number, Ticks = row.Start.Ticks, Kind = TaskEventKind.SpanStart, Span = span });
            if (row.StopThread is not null)
            {
                edges.Add(new TaskEvent { Thread = row.StopThread.Number, Ticks = row.StopTicks, Kind = TaskEventKind.SpanStop, Span = span });
            }
        }
        return edges;
    }

    /// <summary>The innermost span whose activity id is this one or an ancestor of it, or -1.</summary>
    public int SpanAt(ActivityPath id, long ticks) => SpanOf(pairing?.RowAt(id, ticks) ?? None);

    /// <summary>Whether the span at an id depends on the time.</summary>
    public bool IsShared(ActivityPath id) => pairing?.IsShared(id) ?? false;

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
        TimeLog<SpanEvent> events = read.Role switch { SpanEventRole.Start => starts, SpanEventRole.Stop => stops, _ => notes };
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
        var rows = LargeArrays.Zeroed<SpanRow>(starts.Count);
        for (int index = 0; starts.MoveNext(); index++)
        {
            rows[index] = new SpanRow(starts.Current);
        }
        pairing = new SpanPairing(rows);
        pairing.AddStops(stops, hasLostEvents);
        var connections = new ConnectionWaits(pairing.Rows, texts, header);
        foreach (ref SpanEvent note in notes)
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
        ref SpanRow Row(int span) => ref rows[kept[span]];
        double Within(int span, double partMs) => partMs == 0 ? 0 : Math.Clamp(partMs, 0, EndMsOf(Row(span), endTicks) - header.MsSinceStart(Row(span).Start.Ticks));
        var paths = new List<byte>(texts.PathByteCount);
        int[] pathEnds = Array.ConvertAll(kept, row =>
        {
            paths.AddRange(texts.Path(rows[row].Start.Path));
            return paths.Count;
        });
        profile.Tables.Add(new ColumnTable("spans:spans", kept.Length)
            .With("kind", span => (byte)Row(span).Kind)
            .With("status", span => (byte)Row(span).Status)
            .With("name", names)
            .With("request", span => SpanOf(Row(span).Request))
            .With("thread", Array.ConvertAll(kept, row => processes.List(rows[row].Start.Thread)))
            .WithNodes("node", Array.ConvertAll(kept, row => functionNodeOf[rows[row].Start.Node]))
            .With("startMs", span => header.MsSinceStart(Row(span).Start.Ticks))
            .With("endMs", span => EndMsOf(Row(span), endTicks))
            .With("queuedMs", span => Within(span, Row(span).QueuedMs))
            .With("connectingMs", span => Within(span, Row(span).ConnectingMs))
            .With("bodyMs", span => Row(span).BodyTicks == 0 ? 0 : Within(span, EndMsOf(Row(span), endTicks) - header.MsSinceStart(Row(span).BodyTicks)))
            .With("statusCode", span => (int)Row(span).HttpStatus)
            .With("isStream", span => (byte)(IsUpgraded(Row(span)) ? 1 : 0))
            .With("standsFor", WeighRows(rows, names))
            .With("isFollowed", span => (byte)(IsFollowed(Row(span)) ? 1 : 0))
            .With("exceptionWeight", span => sliced.Exceptions.WeightOfEnd(header.MsSinceStart(Row(span).Start.Ticks), EndMsOf(Row(span), endTicks)))
            .With("pathEnd", pathEnds));
        profile.Tables.Add(new ColumnTable("spans:spanPaths").With("bytes", paths.ToArray()));
    }
}
