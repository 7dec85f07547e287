using System.Diagnostics;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.NetTrace.Containers;

namespace Dotflame.Decoder.Capture.Before;

/// <summary>
/// While a recording is armed, nothing is written, so the runtime's blocks and the added events stay in their queues. This drops
/// their oldest, and keeps of those what a trace that begins later needs. The merger calls it under its lock.
/// </summary>
internal sealed class Ring(Trigger trigger, long keptMs, long mostBytes)
{
    /// <summary>While there are too many bytes, the start moves on in steps of this part of a second.</summary>
    private const int StepsPerSecond = 20;
    private readonly EventTypes types = new();
    private readonly List<byte[]> definitions = [];
    private readonly LastingEvents lasting = new();
    private readonly Queue<(long Ticks, AddedEvents Source, long Count)> losses = [];

    /// <summary>Those since the last sequence point, which a runtime writes for every 10 MB of events.</summary>
    private readonly List<HeldBlock> stacks = [];

    public Trigger Trigger { get; } = trigger;
    public long StartTicks { get; private set; }
    public bool LacksCode => lasting.LacksCode;

    public void Define(ReadOnlySpan<byte> metadataBlock)
    {
        for (var cursor = new EventCursor(metadataBlock, 0, isVersion6: false); cursor.MoveNext();)
        {
            Define(cursor.Event.Payload.ToArray());
            // A program that ends by itself lists its methods first, which must not push its last seconds out.
            if (types.Find(BitConverter.ToUInt32(cursor.Event.Payload)).IsRundown)
            {
                Trigger.Fire(Trigger.ProgramEnded);
            }
        }
    }

    public void Trim(HeldBlocks held, AddedEvents[] sources, TraceClock clock)
    {
        long nowTicks = clock.TicksAt(Trigger.Fired?.At ?? Stopwatch.GetTimestamp());
        foreach (AddedEvents source in sources)
        {
            if (source.TakeLost() is > 0 and long count)
            {
                losses.Enqueue((nowTicks, source, count));
            }
        }
        long ticks = Math.Max(clock.Header.StartTicks, nowTicks - (long)(keptMs / 1000.0 * clock.Header.TicksPerSecond));
        do
        {
            DropBefore(ticks, held, sources);
            ticks = StartTicks + clock.Header.TicksPerSecond / StepsPerSecond;
        }
        // What follows the trigger must not push out what came before it, and the last second's events may still be on their way.
        while (Trigger.Fired is null && ticks < nowTicks - clock.Header.TicksPerSecond && held.Bytes + sources.Sum(source => source.WaitingBytes) > mostBytes);
    }

    /// <summary>Follows the trace's header. <paramref name="writer"/> is that of the clocks and samples.</summary>
    public void WriteOpening(BlockWriter writer)
    {
        writer.WriteDefinitions(definitions, StartTicks);
        stacks.ForEach(block => writer.WriteBlock(block.Head, block.Content));
        writer.WriteEvents(lasting.All.Select(each => each with { Ticks = StartTicks }), isSorted: false);
        while (losses.TryDequeue(out (long, AddedEvents Source, long Count) loss))
        {
            loss.Source.Lose(loss.Count);
        }
    }

    private void Define(byte[] definition)
    {
        types.DefineFromPayload(definition);
        definitions.Add(definition);
    }

    private void DropBefore(long ticks, HeldBlocks held, AddedEvents[] sources)
    {
        StartTicks = Math.Max(StartTicks, ticks);
        while (held.TakeIf(block => block.Ticks is not (long earliest, _) || earliest < ticks) is HeldBlock block)
        {
            // A block goes as a whole, so the trace begins where it ends.
            StartTicks = Math.Max(StartTicks, block.Ticks?.Latest ?? 0);
            Drop(block);
        }
        foreach (AddedEvents source in sources)
        {
            (byte[][] metadata, List<AddedEvent> events) = source.DropBefore(StartTicks);
            Array.ForEach(metadata, Define);
            events.ForEach(each => lasting.Take(types.Find(each.MetadataId), each));
        }
        while (losses.TryPeek(out (long Ticks, AddedEvents, long) loss) && loss.Ticks < StartTicks)
        {
            losses.Dequeue();
        }
    }

    private void Drop(HeldBlock block)
    {
        if (block.IsSequencePoint)
        {
            stacks.Clear();
        }
        else if (!block.HasEvents)
        {
            stacks.Add(block);
        }
        for (var cursor = block.HasEvents ? new EventCursor(block.Content, 0, isVersion6: false) : default; cursor.MoveNext();)
        {
            if (types.Find(cursor.MetadataId) is var type && LastingEvents.MayLast(type))
            {
                lasting.Take(type, new AddedEvent(cursor.MetadataId, cursor.Event.Ticks, cursor.Thread, cursor.Event.Payload.ToArray()));
            }
        }
    }
}
