using System.Buffers.Binary;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Capture;

/// <summary>Events to merge into a trace, in order of time.</summary>
internal interface IAddedEvents
{
    long CaptureThread { get; }

    /// <summary>Returns the metadata of the events to come.</summary>
    IEnumerable<byte[]> Begin(TraceHeader header);

    List<AddedEvent> TakeUpTo(long ticks);
}

/// <summary>
/// Copies a trace block by block, and puts other events before the first block that reaches their time. There a reader
/// sorts them in among the runtime's own; PerfView cannot search a trace whose events come out of order.
/// </summary>
internal sealed class TraceMerger(Stream output, IAddedEvents added, BlockRedactor? redactor = null)
{
    private readonly BlockWriter writer = new(output, added.CaptureThread);
    private readonly Lock writing = new();
    private bool isOpen;

    /// <summary>Throws if the input breaks off, and leaves whole blocks in the output.</summary>
    public async Task CopyAsync(Stream input, CancellationToken giveUp)
    {
        byte[] start = await StreamedTrace.ReadStartAsync(input, giveUp);
        output.Write(start);
        if (StreamedTrace.HeaderIn(start) is not TraceHeader header)
        {
            // A newer format is kept as it comes, unless something would have to be taken out of it.
            await (redactor is null ? input.CopyToAsync(output, giveUp) : Task.CompletedTask);
            return;
        }
        Begin(header);
        bool isWhole = false;
        try
        {
            await StreamedTrace.ReadBlocksAsync(input, Write, giveUp);
            isWhole = true;
        }
        finally
        {
            End(isWhole);
        }
    }

    /// <summary>Writes the events that wait, without a block to put them before.</summary>
    public void Flush()
    {
        lock (writing)
        {
            if (isOpen)
            {
                writer.WriteEvents(added.TakeUpTo(long.MaxValue), isSorted: false);
            }
        }
    }

    private void Begin(TraceHeader header)
    {
        lock (writing)
        {
            writer.WriteDefinitions(added.Begin(header), header.StartTicks);
            isOpen = true;
        }
    }

    private void End(bool isWhole)
    {
        lock (writing)
        {
            isOpen = false;
            writer.WriteEvents(added.TakeUpTo(long.MaxValue), isSorted: true);
            if (isWhole)
            {
                writer.WriteEndMark();
            }
        }
    }

    private void Write(Span<byte> head, ReadOnlySpan<byte> content)
    {
        const int LatestTimeOffset = 12;
        ReadOnlySpan<byte> name = StreamedTrace.NameIn(head);
        long reachedTicks = name.SequenceEqual("EventBlock"u8) ? BinaryPrimitives.ReadInt64LittleEndian(content[LatestTimeOffset..])
            : name.SequenceEqual("SPBlock"u8) ? BinaryPrimitives.ReadInt64LittleEndian(content)
            : long.MinValue;
        if (redactor is not null && name.SequenceEqual("EventBlock"u8))
        {
            content = redactor.Redact(content);
            BinaryPrimitives.WriteInt32LittleEndian(head[^4..], content.Length);
        }
        else if (name.SequenceEqual("MetadataBlock"u8))
        {
            redactor?.Define(content);
        }
        lock (writing)
        {
            writer.WriteEvents(added.TakeUpTo(reachedTicks), isSorted: false);
            writer.WriteBlock(head, content);
        }
    }
}
