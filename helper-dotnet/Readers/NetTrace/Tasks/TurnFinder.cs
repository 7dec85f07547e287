using Dotflame.Decoder.NetTrace.Spans;

namespace Dotflame.Decoder.NetTrace.Tasks;

/// <summary>Finds when each thread worked for a request. Samples have no activity id, so this is what gives them one.</summary>
internal sealed class TurnFinder(TraceHeader header, ProcessTable processes, SpanCollector spans, bool hasSwitches)
{
    private sealed class ThreadState
    {
        public int Request = -1;
        public long StartTicks;
        public TaskEvent Latest;
    }

    private readonly Dictionary<TraceThread, ThreadState> threads = [];
    private readonly List<(TraceThread Thread, int Request, long StartTicks, long EndTicks)> turns = [];

    /// <summary>Work that a request leaves behind keeps its activity id, but is no part of it.</summary>
    private readonly Dictionary<int, long> requestEndTicks = [];

    public void Add(in TaskEvent current, AwaitLinker.Resumed? resumed)
    {
        if (!threads.TryGetValue(current.Thread, out ThreadState? thread))
        {
            threads[current.Thread] = thread = new ThreadState();
        }
        int request = RequestOf(current.Span);
        if (current.Kind == TaskEventKind.SpanStop && request == current.Span)
        {
            requestEndTicks[request] = current.Ticks;
        }
        if (hasSwitches)
        {
            // A request's activity is set just before its first event.
            bool starts = current.Kind == TaskEventKind.SpanStart && request == current.Span;
            if (starts && thread.Request == request)
            {
                thread.StartTicks = current.Ticks;
            }
            else if (starts || current.Kind == TaskEventKind.ActivitySet)
            {
                Switch(current.Thread, thread, request, current.Ticks, current.Ticks);
            }
            return;
        }
        bool stayed = request == thread.Request && WentOn(thread.Latest, current);
        if (!stayed)
        {
            Switch(current.Thread, thread, -1, thread.Latest.Ticks, current.Ticks);
        }
        // The end of an await still has the activity of whoever completed the task.
        Switch(current.Thread, thread, resumed is { } next ? RequestOf(next.Span) : request, current.Ticks, current.Ticks);
        thread.Latest = current;
    }

    public ColumnTable Finish(long endTicks)
    {
        foreach ((TraceThread owner, ThreadState thread) in threads)
        {
            Switch(owner, thread, -1, hasSwitches ? endTicks : thread.Latest.Ticks, endTicks);
        }
        return new ColumnTable("spans:turns")
            .With("thread", turns.Select(turn => processes.List(turn.Thread)).ToArray())
            .With("request", turns.Select(turn => turn.Request).ToArray())
            .With("startMs", turns.Select(turn => header.MsSinceStart(turn.StartTicks)).ToArray())
            .With("endMs", turns.Select(turn => header.MsSinceStart(turn.EndTicks)).ToArray());
    }

    /// <summary>Whether two events of one request show that the thread did not leave it in between.</summary>
    private static bool WentOn(in TaskEvent before, in TaskEvent current) => before.Kind switch
    {
        TaskEventKind.WaitBegin => current.Kind == TaskEventKind.WaitBegin && current.Task == before.Waiter,
        TaskEventKind.Yielded => current.Kind == TaskEventKind.WaitBegin,
        _ => current.Kind is not (TaskEventKind.Started or TaskEventKind.YieldEnded),
    };

    private int RequestOf(int span) => span < 0 ? -1 : spans.RequestOf(span);

    private void Switch(TraceThread owner, ThreadState thread, int request, long endTicks, long startTicks)
    {
        if (request == thread.Request)
        {
            return;
        }
        endTicks = Math.Min(endTicks, requestEndTicks.GetValueOrDefault(thread.Request, long.MaxValue));
        if (thread.Request >= 0 && endTicks > thread.StartTicks)
        {
            turns.Add((owner, thread.Request, thread.StartTicks, endTicks));
        }
        (thread.Request, thread.StartTicks) = (request, startTicks);
    }
}
