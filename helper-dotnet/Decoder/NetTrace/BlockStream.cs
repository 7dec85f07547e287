using System.Text;

namespace Dotflame.Decoder.NetTrace;

internal enum BlockKind { Events, Metadata, Stacks, SequencePoint, Other }

internal sealed record TraceHeader(DateTime? StartedAt, long StartTicks, long TicksPerSecond, int PointerBytes, uint ProcessId)
{
    public double ToMs(long ticks) => ticks * 1000.0 / TicksPerSecond;
}

/// <summary>The container of a version 4 or 5 trace: a header, then blocks, then an end tag.</summary>
internal sealed class BlockStream
{
    private const byte EndOfStream = 1;
    private const byte BeginObject = 5;
    private const byte EndObject = 6;
    private const int HeaderBytes = 102;
    private const int TypeBytesBeforeName = 15;
    private const int LongestTypeName = 64;
    private const int ReadAheadBytes = 1 << 18;
    private readonly InputFile file;
    private byte[] window = [];
    private long windowOffset;
    private int windowLength;

    public BlockStream(InputFile file)
    {
        this.file = file;
        var version = new ByteReader(file.Read(8, 8));
        if (version.U32() == 0)
        {
            throw UnknownVersion(version.U32());
        }
        var reader = new ByteReader(file.Read(0, HeaderBytes));
        bool known = reader.Bytes(35).SequenceEqual("Nettrace\u0014\0\0\0!FastSerialization.1\u0005\u0005\u0001"u8);
        uint traceVersion = reader.U32();
        uint minimumReaderVersion = reader.U32();
        if (!known || !reader.Bytes(10).SequenceEqual("\u0005\0\0\0Trace\u0006"u8))
        {
            throw DecodeException.Damaged("its header is not a trace's");
        }
        if (traceVersion < 4 || minimumReaderVersion > 5)
        {
            throw UnknownVersion(traceVersion);
        }
        Header = new TraceHeader(ReadSystemTime(ref reader), (long)reader.U64(), (long)reader.U64(), (int)reader.U32(), reader.U32());
        reader.Skip(8); // processor count, nominal sampling period
        if (Header.TicksPerSecond <= 0 || Header.PointerBytes is not (4 or 8) || reader.U8() != EndObject)
        {
            throw DecodeException.Damaged("its header holds impossible values");
        }
    }

    public TraceHeader Header { get; }

    /// <summary>The end of the last whole block.</summary>
    public long Position { get; private set; } = HeaderBytes;

    /// <summary>Where the content of the last block starts in the file.</summary>
    public long ContentOffset { get; private set; }

    public bool ReachedEndTag { get; private set; }

    /// <summary>False at the end tag, or where the file stops before the block does. The content lasts until the next call.</summary>
    public bool TryRead(out BlockKind kind, out ReadOnlySpan<byte> content)
    {
        kind = BlockKind.Other;
        content = default;
        ReadOnlySpan<byte> head = Peek(Position, (int)Math.Min(file.Length - Position, TypeBytesBeforeName + LongestTypeName + 5));
        ReachedEndTag = head is [EndOfStream, ..];
        if (ReachedEndTag || head.Length < TypeBytesBeforeName)
        {
            return false;
        }

        var reader = new ByteReader(head);
        bool framed = reader.Bytes(3) is [BeginObject, BeginObject, EndOfStream];
        reader.Skip(4);
        uint minimumReaderVersion = reader.U32();
        uint nameBytes = reader.U32();
        RequireFraming(framed && nameBytes <= LongestTypeName);
        if (reader.Remaining < nameBytes + 5)
        {
            return false;
        }
        kind = Encoding.UTF8.GetString(reader.Bytes(nameBytes)) switch
        {
            "EventBlock" => BlockKind.Events,
            "MetadataBlock" => BlockKind.Metadata,
            "StackBlock" => BlockKind.Stacks,
            "SPBlock" => BlockKind.SequencePoint,
            _ => BlockKind.Other,
        };
        RequireFraming(reader.U8() == EndObject);
        if (kind == BlockKind.Other || minimumReaderVersion > 2)
        {
            // Versions 4 and 5 have no other blocks, and skipping a damaged one would lose samples in silence.
            throw new DecodeException($"The trace has a block of unknown type or version at byte {Position:N0}; copy it again, or update dotflame.");
        }

        long contentBytes = reader.U32();
        ContentOffset = (Position + head.Length - reader.Remaining + 3) & ~3L;
        if (ContentOffset + contentBytes + 1 > file.Length)
        {
            return false;
        }
        Limits.Check(contentBytes, Limits.BufferBytes, "bytes in one piece");
        ReadOnlySpan<byte> body = Peek(ContentOffset, (int)contentBytes + 1);
        RequireFraming(body[^1] == EndObject);
        content = body[..^1];
        Position = ContentOffset + body.Length;
        return true;
    }

    private void RequireFraming(bool holds)
    {
        if (!holds)
        {
            throw DecodeException.Damaged($"the block at byte {Position:N0} is malformed");
        }
    }

    private ReadOnlySpan<byte> Peek(long offset, int length)
    {
        if (offset < windowOffset || offset + length > windowOffset + windowLength)
        {
            windowOffset = offset;
            windowLength = (int)Math.Min(Math.Max(length, ReadAheadBytes), file.Length - offset);
            if (window.Length < windowLength)
            {
                window = new byte[windowLength];
            }
            file.Fill(offset, window.AsSpan(0, windowLength));
        }
        return window.AsSpan((int)(offset - windowOffset), length);
    }

    private static DecodeException UnknownVersion(uint version) => new(
        $"This trace has format version {version} and only versions 4 and 5 can be read; record it with `dotnet-trace collect`, or update dotflame.");

    private static DateTime? ReadSystemTime(ref ByteReader reader)
    {
        (int year, int month, _, int day) = (reader.U16(), reader.U16(), reader.U16(), reader.U16());
        (int hour, int minute, int second, int millisecond) = (reader.U16(), reader.U16(), reader.U16(), reader.U16());
        try
        {
            return new DateTime(year, month, day, hour, minute, second, millisecond, DateTimeKind.Utc);
        }
        catch (ArgumentOutOfRangeException)
        {
            return null;
        }
    }
}
