using System.Runtime.InteropServices;

namespace Dotflame.Decoder.NetTrace.Tasks;

/// <summary>Pairs each await with its end by task ids, and tells which await a thread takes up. Events come in order of time.</summary>
internal sealed class AwaitLinker(TraceHeader header, ProcessTable processes)
{
    /// <summary>What an event takes up again: the await's span, and the task that then runs, or 0.</summary>
    public readonly record struct Resumed(int Span, int Task);

    private enum Kind : byte { Leaf, Outer, Queued, Yielded }

    private sealed class Await(Kind kind, TaskEvent begin)
    {
        public readonly TaskEvent Begin = begin;
        public Kind Kind = kind;
        public long? EndTicks;
        public int EndNode;

        /// <summary>Its method went on, and so its end was lost.</summary>
        public bool IsAbandoned;
        public int Index = -1;

        /// <summary>The next that awaits the same task.</summary>
        public Await? Next;

        /// <summary>For a yield, the await that began right after it, which may be its caller's.</summary>
        public Await? Follower;
    }

    private struct TaskState
    {
        public Await? FirstPending;
        public Await? LastPending;

        /// <summary>The latest of its own awaits, or its wait for a thread.</summary>
        public Await? Own;
        public int CompleterNode;
    }

    private readonly List<Await> awaits = [];
    private readonly List<(TraceThread Thread, long Ticks, Await? Await, int Node)> resumes = [];
    private readonly Dictionary<ulong, TaskState> tasks = [];

    /// <summary>Each thread's latest event that began or ended an await, and that await.</summary>
    private readonly Dictionary<TraceThread, (TaskEventKind Kind, Await Await)> latest = [];

    private int settledCount;

    public Resumed? Add(in TaskEvent current)
    {
        if (current.Kind >= TaskEventKind.ActivitySet)
        {
            return null;
        }
        latest.Remove(current.Thread, out var before);
        switch (current.Kind)
        {
            case TaskEventKind.WaitBegin:
                BeginWait(current, before);
                return null;
            case TaskEventKind.Scheduled or TaskEventKind.Yielded:
                Await queued = Begin(current.Kind == TaskEventKind.Yielded ? Kind.Yielded : Kind.Queued, current);
                queued.Follower = before.Kind == TaskEventKind.YieldEnded ? before.Await.Follower : null;
                StateOf(current, current.Task).Own = queued;
                return null;
            case TaskEventKind.Completed:
                StateOf(current, current.Task).CompleterNode = current.Node;
                return null;
            case TaskEventKind.Step:
                TakeStep(current, before);
                return null;
            case TaskEventKind.WaitEnd:
                return EndWait(current, before);
            default:
                return StateOf(current, current.Task).Own is { EndTicks: null, Kind: >= Kind.Queued } started ? End(started, current, 0) : null;
        }
    }

    /// <summary>After a gap in the events, nothing that was pending is known to be so still.</summary>
    public void BreakOff()
    {
        for (; settledCount < awaits.Count; settledCount++)
        {
            Await each = awaits[settledCount];
            ref TaskState awaited = ref StateOf(each.Begin, each.Begin.Task);
            (each.IsAbandoned, awaited.FirstPending, awaited.LastPending) = (true, null, null);
        }
        latest.Clear();
    }

    public ColumnTable[] Finish(long endTicks, bool keepsOpen)
    {
        List<Await> kept = awaits.FindAll(each => each.EndTicks is not null || (keepsOpen && each.Kind < Kind.Queued && !each.IsAbandoned));
        for (int index = 0; index < kept.Count; index++)
        {
            Await each = kept[index];
            each.Index = index;
            if (each.Kind == Kind.Leaf && tasks[each.Begin.KeyOf(each.Begin.Task)].Own is not null)
            {
                each.Kind = Kind.Outer;
            }
        }
        return
        [
            new ColumnTable("spans:awaits")
                .With("kind", kept.Select(each => (byte)each.Kind).ToArray())
                .With("span", kept.Select(each => each.Begin.Span).ToArray())
                .With("thread", kept.Select(each => processes.List(each.Begin.Thread)).ToArray())
                .WithNodes("node", [.. kept.Select(each => each.Begin.Node)])
                .With("lineFrame", kept.Select(each => each.Begin.LineFrame).ToArray())
                .WithNodes("endNode", [.. kept.Select(each => each.EndNode)])
                .With("startMs", kept.Select(each => header.MsSinceStart(each.Begin.Ticks)).ToArray())
                .With("endMs", kept.Select(each => header.MsSinceStart(Math.Max(each.EndTicks ?? endTicks, each.Begin.Ticks))).ToArray()),
            new ColumnTable("spans:resumes")
                .With("thread", resumes.Select(each => processes.List(each.Thread)).ToArray())
                .With("timeMs", resumes.Select(each => header.MsSinceStart(each.Ticks)).ToArray())
                .With("await", resumes.Select(each => each.Await?.Index ?? -1).ToArray())
                .WithNodes("node", [.. resumes.Select(each => each.Node)]),
        ];
    }

    private ref TaskState StateOf(in TaskEvent current, int task) => ref CollectionsMarshal.GetValueRefOrAddDefault(tasks, current.KeyOf(task), out _);

    private Await Begin(Kind kind, in TaskEvent current)
    {
        awaits.Add(new Await(kind, current));
        latest[current.Thread] = (current.Kind, awaits[^1]);
        return awaits[^1];
    }

    private void BeginWait(in TaskEvent current, (TaskEventKind Kind, Await Await) before)
    {
        Await wait = Begin(Kind.Leaf, current);
        if (before.Kind == TaskEventKind.Yielded)
        {
            before.Await.Follower ??= wait;
        }
        ref TaskState awaited = ref StateOf(current, current.Task);
        awaited.LastPending?.Next = wait;
        awaited.LastPending = wait;
        awaited.FirstPending ??= wait;
        if (current.Waiter != 0)
        {
            ref TaskState waiter = ref StateOf(current, current.Waiter);
            waiter.Own?.IsAbandoned = true;
            waiter.Own = wait;
        }
    }

    private Resumed? EndWait(in TaskEvent current, (TaskEventKind Kind, Await Await) before)
    {
        ref TaskState awaited = ref StateOf(current, current.Task);
        if (awaited.FirstPending is not Await wait)
        {
            return null;
        }
        awaited.FirstPending = wait.Next;
        // A yield does not name its method's task. The await that began right after it and ends right after it is on that task.
        if (before.Kind == TaskEventKind.YieldEnded && before.Await.Follower == wait)
        {
            wait.Kind = Kind.Outer;
        }
        return End(wait, current, awaited.CompleterNode == 0 ? current.Node : awaited.CompleterNode);
    }

    private Resumed End(Await ended, in TaskEvent current, int endNode)
    {
        (ended.EndTicks, ended.EndNode) = (current.Ticks, endNode);
        bool isOwnTask = ended.Kind == Kind.Queued;
        resumes.Add((current.Thread, current.Ticks, ended, isOwnTask ? current.Node : 0));
        latest[current.Thread] = (current.Kind, ended);
        return new Resumed(ended.Begin.Span, isOwnTask ? current.Task : ended.Begin.Waiter);
    }

    /// <summary>An await of a socket or pipe has no events of its own, and only this one shows that its method goes on.</summary>
    private void TakeStep(in TaskEvent current, (TaskEventKind Kind, Await Await) before)
    {
        ref TaskState task = ref StateOf(current, current.Task);
        if (before.Kind == TaskEventKind.YieldEnded)
        {
            task.Own = before.Await;
        }
        else if (before.Kind is not (TaskEventKind.WaitEnd or TaskEventKind.Started) || task.Own != before.Await)
        {
            bool hasOwn = task.Own is { Kind: not Kind.Queued };
            resumes.Add((current.Thread, current.Ticks, hasOwn ? task.Own : task.FirstPending, hasOwn ? 0 : current.Node));
        }
    }
}
