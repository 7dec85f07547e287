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
internal struct TaskEvent : ITimed
{
    public long Ticks;

    /// <summary>Its number. A reference would have the GC go through all of them.</summary>
    public int Thread;
    public int Task;

    /// <summary>The async method that awaits, or 0 if it is unknown.</summary>
    public int Waiter;
    public int Node;

    /// <summary>First the number of its activity id, and then the index of its span. -1 for none.</summary>
    public int Span;
    public TaskEventKind Kind;

    public readonly long Time => Ticks;
}
