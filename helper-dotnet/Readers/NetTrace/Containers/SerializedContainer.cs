using System.Text;

namespace Dotflame.Decoder.NetTrace.Containers;

/// <summary>The framing of versions 3 to 5: a Trace object, then blocks as named objects, then an end tag.</summary>
internal abstract class SerializedContainer(InputFile file) : TraceContainer
{
    private const byte EndOfStream = 1;
    private const byte BeginObject = 4;
    private const byte BeginPrivateObject = 5;
    private const byte EndObject = 6;
    private const int TypeBytesBeforeName = 15;
    private const int LongestTypeName = 64;
    private const int TraceObjectBytes = 70;
    private const int NewestBlockVersion = 2;
    private readonly FileWindow window = new(file);

    public override bool ReadBlock(EventSink sink)
    {
        ReadOnlySpan<byte> head = window.Peek(Position, (int)Math.Min(file.Length - Position, TypeBytesBeforeName + LongestTypeName + 5));
        if (head is [EndOfStream, ..])
        {
            (ReachedEndMark, Position) = (true, Position + 1);
            return false;
        }
        if (head.Length < TypeBytesBeforeName)
        {
            return false;
        }

        var reader = new ByteReader(head);
        bool framed = BeginsObject(ref reader);
        reader.Skip(4);
        uint minimumReaderVersion = reader.U32();
        uint nameBytes = reader.U32();
        RequireFraming(framed && nameBytes <= LongestTypeName);
        if (reader.Remaining < nameBytes + 5)
        {
            return false;
        }
        string name = Encoding.UTF8.GetString(reader.Bytes(nameBytes));
        RequireFraming(reader.U8() == EndObject);
        if (!Knows(name) || minimumReaderVersion > NewestBlockVersion)
        {
            // These versions have no other blocks, and skipping a damaged one would lose samples in silence.
            throw new DecodeException($"The trace has a block of unknown type or version at byte {Position:N0}; copy it again, or update dotflame.");
        }

        long contentBytes = reader.U32();
        long contentOffset = (Position + head.Length - reader.Remaining + 3) & ~3L;
        if (contentOffset + contentBytes + 1 > file.Length)
        {
            return false;
        }
        Limits.Check(contentBytes, Limits.BufferBytes, "bytes in one piece");
        ReadOnlySpan<byte> body = window.Peek(contentOffset, (int)contentBytes + 1);
        RequireFraming(body[^1] == EndObject);
        Position = contentOffset + body.Length;
        ReadContent(name, body[..^1], contentOffset, sink);
        return true;
    }

    protected abstract bool Knows(string blockName);

    protected abstract void ReadContent(string blockName, ReadOnlySpan<byte> content, long fileOffset, EventSink sink);

    protected abstract void RequireVersion(uint version, uint minimumReaderVersion);

    protected TraceHeader ReadHeader(string format, int magicOffset)
    {
        var reader = new ByteReader(file.Read(magicOffset, SerializerMagic.Length + TraceObjectBytes));
        Position = magicOffset + reader.Remaining;
        RequireHeader(reader.Bytes(SerializerMagic.Length).SequenceEqual(SerializerMagic) && BeginsObject(ref reader));
        RequireVersion(reader.U32(), reader.U32());
        RequireHeader(reader.Bytes(10).SequenceEqual("\u0005\0\0\0Trace\u0006"u8));
        TraceHeader header = TraceHeader.ReadClock(format, ref reader) with { ProcessId = reader.U32() };
        header = header with { CoreCount = reader.U32(), SamplingPeriodNs = reader.U32() };
        RequireHeader(reader.U8() == EndObject);
        return header;
    }

    private static bool BeginsObject(ref ByteReader reader) =>
        reader.Bytes(3) is [BeginObject, BeginObject, EndOfStream] or [BeginPrivateObject, BeginPrivateObject, EndOfStream];

    private static void RequireHeader(bool holds)
    {
        if (!holds)
        {
            throw DecodeException.Damaged("its header is not a trace's");
        }
    }

    private void RequireFraming(bool holds)
    {
        if (!holds)
        {
            throw DecodeException.Damaged($"the block at byte {Position:N0} is malformed");
        }
    }
}
