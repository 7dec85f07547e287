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

    private readonly ThreadState?[] threads = new ThreadState?[processes.Threads.Count];
    private readonly List<int> seen = [];
    private readonly PagedList<(int Thread, int Request, long StartTicks, long EndTicks)> turns = new();

    /// <summary>Work that a request leaves behind keeps its activity id, but is no part of it.</summary>
    private readonly long[] requestEndTicks = [.. Enumerable.Repeat(long.MaxValue, spans.Count)];

    public void Add(in TaskEvent current, int? resumedSpan)
    {
        if (threads[current.Thread] is not ThreadState thread)
        {
            seen.Add(current.Thread);
            threads[current.Thread] = thread = new ThreadState();
        }
        if (hasSwitches && current.Kind < TaskEventKind.ActivitySet)
        {
            return;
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
        Switch(current.Thread, thread, resumedSpan is int span ? RequestOf(span) : request, current.Ticks, current.Ticks);
        thread.Latest = current;
    }

    public ColumnTable Finish(long endTicks)
    {
        seen.ForEach(owner => Switch(owner, threads[owner]!, -1, hasSwitches ? endTicks : threads[owner]!.Latest.Ticks, endTicks));
        return new ColumnTable("spans:turns", turns.Count)
            .With("thread", Enumerable.Range(0, turns.Count).Select(row => processes.List(processes.Threads[turns[row].Thread])).ToArray())
            .With("request", row => turns[row].Request)
            .With("startMs", row => header.MsSinceStart(turns[row].StartTicks))
            .With("endMs", row => header.MsSinceStart(turns[row].EndTicks));
    }

    /// <summary>Whether two events of one request show that the thread did not leave it in between.</summary>
    private static bool WentOn(in TaskEvent before, in TaskEvent current) => before.Kind switch
    {
        TaskEventKind.WaitBegin => current.Kind == TaskEventKind.WaitBegin && current.Task == before.Waiter,
        TaskEventKind.Yielded => current.Kind == TaskEventKind.WaitBegin,
        _ => current.Kind is not (TaskEventKind.Started or TaskEventKind.YieldEnded),
    };

    private int RequestOf(int span) => span < 0 ? -1 : spans.RequestOf(span);

    private void Switch(int owner, ThreadState thread, int request, long endTicks, long startTicks)
    {
        if (request == thread.Request)
        {
            return;
        }
        endTicks = Math.Min(endTicks, thread.Request < 0 ? endTicks : requestEndTicks[thread.Request]);
        if (thread.Request >= 0 && endTicks > thread.StartTicks)
        {
            turns.Add((owner, thread.Request, thread.StartTicks, endTicks));
        }
        (thread.Request, thread.StartTicks) = (request, startTicks);
    }
}
