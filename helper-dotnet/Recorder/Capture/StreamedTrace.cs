using System.Buffers.Binary;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Capture;

/// <summary>Takes a trace apart into blocks as a runtime streams it.</summary>
internal static class StreamedTrace
{
    /// <summary>Both spans last until the next block is read. The head ends with the content's size.</summary>
    public delegate void BlockHandler(Span<byte> head, ReadOnlySpan<byte> content);

    public delegate void ContentHandler(ReadOnlySpan<byte> name, ReadOnlySpan<byte> content);

    private const int HeaderBytes = 102;
    private const int ClockOffset = 53;
    private const int TypeBytesBeforeName = 15;
    private const int LongestTypeName = 64;
    private const byte EndOfStream = 1;

    private static ReadOnlySpan<byte> Version4 => "Nettrace\u0014\0\0\0!FastSerialization.1\u0005\u0005\u0001\u0004\0\0\0"u8;

    public static async Task<byte[]> ReadStartAsync(Stream input, CancellationToken giveUp)
    {
        var start = new byte[HeaderBytes];
        await input.ReadExactlyAsync(start, giveUp);
        return start;
    }

    /// <summary>Null for a newer format, whose blocks are framed in another way.</summary>
    public static TraceHeader? HeaderIn(byte[] start)
    {
        var reader = new ByteReader(start.AsSpan(ClockOffset));
        return start.AsSpan().StartsWith(Version4) ? TraceHeader.ReadClock("nettrace", ref reader) with { ProcessId = reader.U32() } : null;
    }

    /// <summary>The start of a trace that begins later than its session did.</summary>
    public static byte[] StartingAt(byte[] start, TraceHeader header, long ticks)
    {
        byte[] moved = [.. start];
        using var writer = new BinaryWriter(new MemoryStream(moved) { Position = ClockOffset });
        DateTime at = header.StartedAt?.AddMilliseconds(header.MsSinceStart(ticks)) ?? DateTime.UtcNow;
        Array.ForEach([at.Year, at.Month, (int)at.DayOfWeek, at.Day, at.Hour, at.Minute, at.Second, at.Millisecond], part => writer.Write((ushort)part));
        writer.Write(ticks);
        return moved;
    }

    public static ReadOnlySpan<byte> NameIn(ReadOnlySpan<byte> head) => head[TypeBytesBeforeName..^5];

    /// <summary>Reads a session whose events are merged into another's. One in a newer format is drained, and adds nothing.</summary>
    public static async Task ReadSideSessionAsync(Stream input, ContentHandler handle, Action<TraceHeader?>? started = null)
    {
        TraceHeader? header = HeaderIn(await ReadStartAsync(input, CancellationToken.None));
        started?.Invoke(header);
        await (header is not null ? ReadBlocksAsync(input, (head, content) => handle(NameIn(head), content), CancellationToken.None) : input.CopyToAsync(Stream.Null));
    }

    /// <summary>Reads all that follows the start. Throws if the input breaks off.</summary>
    public static async Task ReadBlocksAsync(Stream input, BlockHandler handle, CancellationToken giveUp)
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
            handle(head.AsSpan(0, headBytes), body.AsSpan(padding, (int)contentBytes));
        }
    }
}
