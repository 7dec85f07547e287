namespace Dotflame.Decoder.Capture;

/// <summary>Events that wait to be merged into a trace. They may come from any thread and a little out of order.</summary>
internal sealed class AddedEvents(long captureThread)
{
    /// <summary>More wait only if the trace never begins, or the disk stalls.</summary>
    private const int MostWaiting = 1_000_000;
    private readonly PriorityQueue<AddedEvent, (long Ticks, long Number)> waiting = new();
    private readonly List<byte[]> definitions = [];
    private long count;
    private long lostCount;
    private long writtenTicks = long.MinValue;
    private long startTicks = long.MinValue;

    public long CaptureThread { get; } = captureThread;

    /// <summary>Turns the events' times into the trace's. While it is null, nothing is written.</summary>
    public Func<long, long>? ToTraceTicks { get; set; }
    public bool HasOverflowed { get; private set; }
    public long WaitingBytes { get; private set; }

    public void Define(params IEnumerable<byte[]> metadata)
    {
        lock (waiting)
        {
            definitions.AddRange(metadata);
        }
    }

    public void Add(AddedEvent added)
    {
        lock (waiting)
        {
            if (waiting.Count < MostWaiting)
            {
                waiting.Enqueue(added, (added.Ticks, count++));
                WaitingBytes += added.Bytes;
                return;
            }
            HasOverflowed = true;
        }
        Lose(1);
    }

    public void Lose(long events) => Interlocked.Add(ref lostCount, events);

    public long TakeLost() => Interlocked.Exchange(ref lostCount, 0);

    /// <summary>Gives the events and the new definitions, which then are no longer written from here.</summary>
    public (byte[][] Metadata, List<AddedEvent> Events) DropBefore(long ticks)
    {
        startTicks = ticks;
        return TakeUpTo(long.MinValue, ticks - 1);
    }

    /// <summary>Whether a time, as the events have it, lies before the trace's start.</summary>
    public bool IsDropped(long ticks) => ToTraceTicks?.Invoke(ticks) < startTicks;

    public void WriteUpTo(BlockWriter writer, long leastTicks, long ticks)
    {
        (byte[][] metadata, List<AddedEvent> taken) = TakeUpTo(leastTicks, ticks);
        writer.WriteDefinitions(metadata, leastTicks);
        writer.Lose(TakeLost());
        writer.WriteEvents(taken, isSorted: false);
    }

    /// <summary>An event that has come too late is dated <paramref name="leastTicks"/>, since PerfView cannot search a trace that is out of order.</summary>
    private (byte[][] Metadata, List<AddedEvent> Events) TakeUpTo(long leastTicks, long ticks)
    {
        var taken = new List<AddedEvent>();
        lock (waiting)
        {
            if (ToTraceTicks is null)
            {
                return ([], taken);
            }
            while (waiting.TryPeek(out AddedEvent next, out _) && ToTraceTicks(next.Ticks) is long at && at <= ticks)
            {
                writtenTicks = Math.Max(at, Math.Max(writtenTicks, leastTicks));
                taken.Add(waiting.Dequeue() with { Ticks = next.KeepsTime ? at : writtenTicks });
                WaitingBytes -= next.Bytes;
            }
            byte[][] metadata = [.. definitions];
            definitions.Clear();
            return (metadata, taken);
        }
    }
}
