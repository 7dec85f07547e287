using Dotflame.Decoder.NetTrace.Spans;

namespace Dotflame.Decoder.NetTrace.Tasks;

/// <summary>Gathers the events of System.Threading.Tasks.TplEventSource, and makes awaits and turns of them.</summary>
internal sealed class TaskCollector(TraceHeader header, StackTable stacks, Slices slices)
{
    private const uint AsynchronousWait = 2;
    private const uint CompletionWork = 0;
    private const uint ExecutionWork = 2;
    private const int SchedulerAndOriginBytes = 8;
    private const string Remedy = "record with dotflame record --requests.";

    private readonly TimeLog<TaskEvent> events = new();
    private readonly PagedList<ActivityPath> activities = new();

    /// <summary>An activity's events lie close together, so this finds most numbers without a table of millions. It holds them plus one.</summary>
    private readonly (Guid Id, int Next)[] recentActivities = new (Guid, int)[1 << 12];
    private readonly bool[] isSeen = new bool[Enum.GetValues<TaskEventKind>().Length];

    public bool HasEvents => isSeen.Contains(true);

    public void Add(in TraceEvent current)
    {
        var reader = new ByteReader(current.Payload);
        if (current.Type.Kind == EventKind.ActivitySet)
        {
            Keep(current, TaskEventKind.ActivitySet, new Guid(reader.Bytes(16)));
            return;
        }
        reader.Skip(current.Type.Kind is EventKind.TaskWork or EventKind.TaskYieldEnded ? 0 : SchedulerAndOriginBytes);
        int task = (int)reader.U32();
        TaskEventKind? kind = current.Type.Kind switch
        {
            EventKind.TaskScheduled => TaskEventKind.Scheduled,
            EventKind.TaskStarted => TaskEventKind.Started,
            EventKind.TaskWaitBegin => reader.Remaining > 0 && reader.U32() == AsynchronousWait ? TaskEventKind.WaitBegin : null,
            EventKind.TaskWaitEnd => TaskEventKind.WaitEnd,
            EventKind.TaskYielded => TaskEventKind.Yielded,
            EventKind.TaskYieldEnded => TaskEventKind.YieldEnded,
            _ => reader.U32() switch { CompletionWork => TaskEventKind.Completed, ExecutionWork => TaskEventKind.Step, _ => null },
        };
        if (kind is TaskEventKind known)
        {
            int waiter = known == TaskEventKind.WaitBegin && reader.Remaining > 0 ? (int)reader.U32() : 0;
            Keep(current, known, current.ActivityId, task, waiter, stacks.NodeOf(current));
        }
    }

    public void AddTo(Profile profile, int[] functionNodeOf, int[]? lineFrameOf, EventSink sink)
    {
        SpanCollector spans = sink.Spans;
        bool hasAwaits = isSeen[(int)TaskEventKind.WaitEnd] || isSeen[(int)TaskEventKind.YieldEnded];
        bool hasSwitches = isSeen[(int)TaskEventKind.ActivitySet];
        bool hasSpans = spans.Count > 0;
        if (hasSpans && !hasSwitches)
        {
            profile.SpanGaps.Add(hasAwaits
                ? new Warning("no-switches", $"The recording does not say when a thread changes requests, so the split between running and awaiting is rough: {Remedy}")
                : new Warning("no-awaits", $"The recording has no task events, so a request's time cannot be split or followed into its methods: {Remedy}"));
        }
        if (!hasAwaits && !hasSwitches)
        {
            return;
        }
        if (sink.Processes.All.Any(process => process.Runtime?.Split(' ', '.') is [_, "NET", string major, ..] && int.TryParse(major, out int version) && version >= 11))
        {
            var warning = new Warning("runtime-async", "From .NET 11 on, async methods that the runtime itself suspends write other events, which dotflame does not read. Their awaits may be missing or unattributed.");
            profile.SpanGaps.Add(warning);
            profile.Warnings.Add(warning);
        }

        TimeLog<TaskEvent> edges = spans.ListEdges();
        var awaits = new AwaitLinker(header, sink.Processes);
        var turns = new TurnFinder(header, sink.Processes, spans, hasSwitches);
        double sliceEndMs = slices.EndAround(0);
        void Take(in TaskEvent each, int lineFrame)
        {
            if (double.IsFinite(sliceEndMs) && slices.EndAround(header.MsSinceStart(each.Ticks)) is double endMs && endMs > sliceEndMs)
            {
                awaits.BreakOff();
                sliceEndMs = endMs;
            }
            turns.Add(each, awaits.Add(each, lineFrame));
        }
        // By activity, unless it depends on the time.
        const int Shared = -2;
        int[] known = [.. Enumerable.Range(0, activities.Count).Select(number => spans.IsShared(activities[number]) ? Shared : spans.SpanAt(activities[number], 0))];
        bool hasEdge = edges.MoveNext();
        foreach (ref TaskEvent each in events)
        {
            for (; hasEdge && edges.Current.Ticks < each.Ticks; hasEdge = edges.MoveNext())
            {
                Take(edges.Current, 0);
            }
            int lineFrame = lineFrameOf?[each.Node] ?? 0;
            (each.Span, each.Node) = (known[each.Span] == Shared ? spans.SpanAt(activities[each.Span], each.Ticks) : known[each.Span], functionNodeOf[each.Node]);
            Take(each, lineFrame);
        }
        for (; hasEdge; hasEdge = edges.MoveNext())
        {
            Take(edges.Current, 0);
        }
        long endTicks = sliceEndMs < header.MsSinceStart(sink.LastEventTicks) ? header.StartTicks + (long)(sliceEndMs / 1000 * header.TicksPerSecond) : sink.LastEventTicks;
        // Where events were lost, an await without an end may well have had one.
        profile.Tables.AddRange(awaits.Finish(endTicks, keepsOpen: sink.Lost.Count == 0 && hasAwaits && !slices.IsGapAfter(sliceEndMs)));
        profile.Tables.Add(turns.Finish(endTicks));
    }

    private void Keep(in TraceEvent current, TaskEventKind kind, Guid activity, int task = 0, int waiter = 0, int node = 0)
    {
        Limits.Check(events.Count + 1L, Limits.TaskEvents, "task events");
        ActivityPath path = ActivityPath.Of(activity);
        ref (Guid Id, int Next) recent = ref recentActivities[path.GetHashCode() & (recentActivities.Length - 1)];
        if (recent.Next == 0 || recent.Id != activity)
        {
            recent = (activity, activities.Add(path) + 1);
        }
        isSeen[(int)kind] = true;
        events.Add(new TaskEvent { Thread = current.Thread.Number, Ticks = current.Ticks, Kind = kind, Task = task, Waiter = waiter, Node = node, Span = recent.Next - 1 });
    }
}
