using System.Runtime.InteropServices;

namespace Dotflame.Decoder.NetTrace.Tasks;

/// <summary>Pairs each await with its end by task ids, and tells which await a thread takes up. Events come in order of time.</summary>
internal sealed class AwaitLinker
{
    private enum Kind : byte { Leaf, Outer, Queued, Yielded }

    /// <summary>Awaits refer to each other by their place in the list, whose first stands for none.</summary>
    private struct Await
    {
        public long StartTicks, EndTicks;
        public int Thread, Task, Span, Node, LineFrame, EndNode;

        /// <summary>The next that awaits the same task. Once all are linked, its row, or -1.</summary>
        public int Next;

        /// <summary>For a yield, the await that began right after it, which may be its caller's.</summary>
        public int Follower;
        public Kind Kind;
        public bool HasEnded;

        /// <summary>Its method went on, and so its end was lost.</summary>
        public bool IsAbandoned;
    }

    private struct TaskState
    {
        public int FirstPending, LastPending;

        /// <summary>The latest of its own awaits, or its wait for a thread.</summary>
        public int Own;
        public int CompleterNode;
    }

    [StructLayout(LayoutKind.Sequential, Pack = 4)]
    private readonly record struct Resume(long Ticks, int Thread, int Await, int Node);

    private const int None = 0;

    /// <summary>A process numbers its tasks in turn, so their states are kept in groups, and most look-ups meet the cache.</summary>
    private const int GroupLength = 16;
    private readonly TraceHeader header;
    private readonly ProcessTable processes;
    private readonly PagedList<Await> awaits = new();
    private readonly PagedList<Resume> resumes = new();
    private PagedList<TaskState> tasks = new();
    private readonly Dictionary<ulong, int> groups = [];

    /// <summary>By thread: its latest event that began or ended an await, and that await.</summary>
    private readonly (TaskEventKind Kind, int Await)[] latest;
    private int settledCount = 1;

    public AwaitLinker(TraceHeader header, ProcessTable processes)
    {
        (this.header, this.processes) = (header, processes);
        latest = new (TaskEventKind, int)[processes.Threads.Count];
        awaits.Add(new Await { Next = -1 });
    }

    /// <summary>Returns the span of the await that the event takes up again, if it takes one up.</summary>
    public int? Add(in TaskEvent current, int lineFrame)
    {
        if (current.Kind >= TaskEventKind.ActivitySet)
        {
            return null;
        }
        (TaskEventKind Kind, int Await) before = latest[current.Thread];
        latest[current.Thread] = default;
        switch (current.Kind)
        {
            case TaskEventKind.WaitBegin:
                BeginWait(current, Begin(Kind.Leaf, current, lineFrame), before);
                return null;
            case TaskEventKind.Scheduled or TaskEventKind.Yielded:
                int queued = Begin(current.Kind == TaskEventKind.Yielded ? Kind.Yielded : Kind.Queued, current, lineFrame);
                awaits[queued].Follower = before.Kind == TaskEventKind.YieldEnded ? awaits[before.Await].Follower : None;
                StateOf(current.Thread, current.Task).Own = queued;
                return null;
            case TaskEventKind.Completed:
                StateOf(current.Thread, current.Task).CompleterNode = current.Node;
                return null;
            case TaskEventKind.Step:
                TakeStep(current, before);
                return null;
            case TaskEventKind.WaitEnd:
                return EndWait(current, before);
            default:
                int started = StateOf(current.Thread, current.Task).Own;
                return awaits[started] is { HasEnded: false, Kind: >= Kind.Queued } ? End(started, current, 0) : null;
        }
    }

    /// <summary>After a gap in the events, nothing that was pending is known to be so still.</summary>
    public void BreakOff()
    {
        for (; settledCount < awaits.Count; settledCount++)
        {
            ref Await each = ref awaits[settledCount];
            ref TaskState awaited = ref StateOf(each.Thread, each.Task);
            (each.IsAbandoned, awaited.FirstPending, awaited.LastPending) = (true, None, None);
        }
        Array.Clear(latest);
    }

    public ColumnTable[] Finish(long endTicks, bool keepsOpen)
    {
        var kept = new List<int>(awaits.Count);
        for (int index = 1; index < awaits.Count; index++)
        {
            ref Await each = ref awaits[index];
            each.Next = each.HasEnded || (keepsOpen && each.Kind < Kind.Queued && !each.IsAbandoned) ? kept.Count : -1;
            if (each.Next >= 0)
            {
                kept.Add(index);
                each.Kind = each.Kind == Kind.Leaf && StateOf(each.Thread, each.Task).Own != None ? Kind.Outer : each.Kind;
                each.EndTicks = Math.Max(each.HasEnded ? each.EndTicks : endTicks, each.StartTicks);
                each.Thread = processes.List(processes.Threads[each.Thread]);
            }
        }
        for (int index = 0; index < resumes.Count; index++)
        {
            resumes[index] = resumes[index] with { Thread = processes.List(processes.Threads[resumes[index].Thread]) };
        }
        tasks = new();
        return
        [
            new ColumnTable("spans:awaits", kept.Count)
                .With("kind", row => (byte)awaits[kept[row]].Kind)
                .With("span", row => awaits[kept[row]].Span)
                .With("thread", row => awaits[kept[row]].Thread)
                .WithNodes("node", new ComputedColumn(kept.Count, row => awaits[kept[row]].Node))
                .With("lineFrame", row => awaits[kept[row]].LineFrame)
                .WithNodes("endNode", new ComputedColumn(kept.Count, row => awaits[kept[row]].EndNode))
                .With("startMs", row => header.MsSinceStart(awaits[kept[row]].StartTicks))
                .With("endMs", row => header.MsSinceStart(awaits[kept[row]].EndTicks)),
            new ColumnTable("spans:resumes", resumes.Count)
                .With("thread", row => resumes[row].Thread)
                .With("timeMs", row => header.MsSinceStart(resumes[row].Ticks))
                .With("await", row => awaits[resumes[row].Await].Next)
                .WithNodes("node", new ComputedColumn(resumes.Count, row => resumes[row].Node)),
        ];
    }

    /// <summary>Task ids are unique only within a process.</summary>
    private ref TaskState StateOf(int thread, int task)
    {
        ulong key = processes.Threads[thread].Process.Id << 32 | (uint)task / GroupLength;
        ref int first = ref CollectionsMarshal.GetValueRefOrAddDefault(groups, key, out bool isKnown);
        if (!isKnown)
        {
            Limits.Check(tasks.Count, 2 * Limits.TaskEvents, "task ids");
            for (first = tasks.Count; tasks.Count < first + GroupLength;)
            {
                tasks.Add(default);
            }
        }
        return ref tasks[first + (int)((uint)task % GroupLength)];
    }

    private int Begin(Kind kind, in TaskEvent current, int lineFrame)
    {
        int index = awaits.Add(new Await { Kind = kind, StartTicks = current.Ticks, Thread = current.Thread, Task = current.Task, Span = current.Span, Node = current.Node, LineFrame = lineFrame });
        latest[current.Thread] = (current.Kind, index);
        return index;
    }

    private void BeginWait(in TaskEvent current, int wait, (TaskEventKind Kind, int Await) before)
    {
        if (before.Kind == TaskEventKind.Yielded && awaits[before.Await].Follower == None)
        {
            awaits[before.Await].Follower = wait;
        }
        ref TaskState awaited = ref StateOf(current.Thread, current.Task);
        if (awaited.LastPending != None)
        {
            awaits[awaited.LastPending].Next = wait;
        }
        (awaited.LastPending, awaited.FirstPending) = (wait, awaited.FirstPending == None ? wait : awaited.FirstPending);
        if (current.Waiter != 0)
        {
            ref TaskState waiter = ref StateOf(current.Thread, current.Waiter);
            (awaits[waiter.Own].IsAbandoned, waiter.Own) = (true, wait);
        }
    }

    private int? EndWait(in TaskEvent current, (TaskEventKind Kind, int Await) before)
    {
        ref TaskState awaited = ref StateOf(current.Thread, current.Task);
        int wait = awaited.FirstPending;
        if (wait == None)
        {
            return null;
        }
        awaited.FirstPending = awaits[wait].Next;
        // A yield does not name its method's task. The await that began right after it and ends right after it is on that task.
        if (before.Kind == TaskEventKind.YieldEnded && awaits[before.Await].Follower == wait)
        {
            awaits[wait].Kind = Kind.Outer;
        }
        return End(wait, current, awaited.CompleterNode == 0 ? current.Node : awaited.CompleterNode);
    }

    private int End(int index, in TaskEvent current, int endNode)
    {
        ref Await ended = ref awaits[index];
        (ended.HasEnded, ended.EndTicks, ended.EndNode) = (true, current.Ticks, endNode);
        resumes.Add(new Resume(current.Ticks, current.Thread, index, ended.Kind == Kind.Queued ? current.Node : 0));
        latest[current.Thread] = (current.Kind, index);
        return ended.Span;
    }

    /// <summary>An await of a socket or pipe has no events of its own, and only this one shows that its method goes on.</summary>
    private void TakeStep(in TaskEvent current, (TaskEventKind Kind, int Await) before)
    {
        ref TaskState task = ref StateOf(current.Thread, current.Task);
        if (before.Kind == TaskEventKind.YieldEnded)
        {
            task.Own = before.Await;
        }
        else if (before.Kind is not (TaskEventKind.WaitEnd or TaskEventKind.Started) || task.Own != before.Await)
        {
            bool hasOwn = task.Own != None && awaits[task.Own].Kind != Kind.Queued;
            resumes.Add(new Resume(current.Ticks, current.Thread, hasOwn ? task.Own : task.FirstPending, hasOwn ? 0 : current.Node));
        }
    }
}
