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
    private const int HeaderBytes = 102;
    private const int ClockOffset = 53;
    private const int TypeBytesBeforeName = 15;
    private const int LongestTypeName = 64;
    private const byte EndOfStream = 1;
    private readonly BlockWriter writer = new(output, added.CaptureThread);
    private readonly Lock writing = new();
    private bool isOpen;

    private static ReadOnlySpan<byte> Version4 => "Nettrace\u0014\0\0\0!FastSerialization.1\u0005\u0005\u0001\u0004\0\0\0"u8;

    /// <summary>Throws if the input breaks off, and leaves whole blocks in the output.</summary>
    public async Task CopyAsync(Stream input, CancellationToken giveUp)
    {
        var start = new byte[HeaderBytes];
        await input.ReadExactlyAsync(start, giveUp);
        output.Write(start);
        if (!start.AsSpan().StartsWith(Version4))
        {
            // A newer format is kept as it comes, unless something would have to be taken out of it.
            await (redactor is null ? input.CopyToAsync(output, giveUp) : Task.CompletedTask);
            return;
        }
        Begin(start);
        bool isWhole = false;
        try
        {
            await CopyBlocksAsync(input, giveUp);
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

    private void Begin(byte[] start)
    {
        var reader = new ByteReader(start.AsSpan(ClockOffset));
        TraceHeader header = TraceHeader.ReadClock("nettrace", ref reader) with { ProcessId = reader.U32() };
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

    private async Task CopyBlocksAsync(Stream input, CancellationToken giveUp)
    {
        var head = new byte[TypeBytesBeforeName + LongestTypeName + 5];
        byte[] body = [];
        for (long position = HeaderBytes; ;)
        {
            await input.ReadExactlyAsync(head.AsMemory(0, 1), giveUp);
            if (head[0] == EndOfStream)
            {
                return;
            }
            await input.ReadExactlyAsync(head.AsMemory(1, TypeBytesBeforeName - 1), giveUp);
            int headBytes = TypeBytesBeforeName + BinaryPrimitives.ReadInt32LittleEndian(head.AsSpan(TypeBytesBeforeName - 4)) + 5;
            await input.ReadExactlyAsync(head.AsMemory(TypeBytesBeforeName..headBytes), giveUp);
            uint contentBytes = BinaryPrimitives.ReadUInt32LittleEndian(head.AsSpan(headBytes - 4));
            Limits.Check(contentBytes, Limits.BufferBytes, "bytes in one piece");
            int padding = (int)(-(position + headBytes) & 3);
            int bodyBytes = padding + (int)contentBytes + 1;
            body = body.Length < bodyBytes ? new byte[bodyBytes] : body;
            await input.ReadExactlyAsync(body.AsMemory(0, bodyBytes), giveUp);
            position += headBytes + bodyBytes;
            Write(head.AsSpan(0, headBytes), body.AsSpan(padding, (int)contentBytes));
        }
    }

    private void Write(Span<byte> head, ReadOnlySpan<byte> content)
    {
        const int LatestTimeOffset = 12;
        ReadOnlySpan<byte> name = head[TypeBytesBeforeName..^5];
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
