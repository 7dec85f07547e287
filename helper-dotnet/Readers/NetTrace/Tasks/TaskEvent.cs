namespace Dotflame.Decoder.NetTrace.Tasks;

internal enum TaskEventKind : byte
{
    WaitBegin,
    WaitEnd,
    Scheduled,
    Started,
    Yielded,
    YieldEnded,

    /// <summary>An async method takes its next step. It comes after any other event that announces the step.</summary>
    Step,
    Completed,

    /// <summary>The thread's activity changed, as it does with each execution context.</summary>
    ActivitySet,
    SpanStart,
    SpanStop,
}

/// <summary>What is kept of a task event until all can be put in order of time.</summary>
internal struct TaskEvent
{
    public TraceThread Thread;
    public long Ticks;
    public TaskEventKind Kind;
    public int Task;

    /// <summary>The async method that awaits, or 0 if it is unknown.</summary>
    public int Waiter;
    public int Node;
    public int LineFrame;

    /// <summary>First the number of its activity id, and then the index of its span. -1 for none.</summary>
    public int Span;

    /// <summary>Task ids are unique only within a process.</summary>
    public readonly ulong KeyOf(int task) => Thread.Process.Id << 32 | (uint)task;
}
