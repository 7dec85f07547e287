using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.NetTrace;

/// <summary>Steps through the events of one block. A compressed header keeps the fields that it omits from the event before.</summary>
internal ref struct EventCursor
{
    [Flags]
    private enum Present : byte
    {
        MetadataId = 1,
        CaptureThreadAndSequence = 2,
        ThreadId = 4,
        StackId = 8,
        ActivityId = 16,
        RelatedActivityId = 32,
        PayloadSize = 128,
    }

    private const int GuidBytes = 16;
    private readonly bool compressed;
    private readonly long endOffset;
    private ByteReader reader;
    private uint payloadBytes;

    public uint MetadataId;
    public uint Sequence;
    public ulong CaptureThreadId;
    public ulong ThreadId;
    public uint StackId;
    public long Ticks;
    public ReadOnlySpan<byte> Payload;
    public long PayloadFileOffset;

    public EventCursor(ReadOnlySpan<byte> block, long fileOffset)
    {
        endOffset = fileOffset + block.Length;
        reader = new ByteReader(block);
        int headerBytes = reader.U16();
        compressed = (reader.U16() & 1) != 0;
        reader.Skip(headerBytes - 4);
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public bool MoveNext()
    {
        if (reader.Remaining == 0)
        {
            return false;
        }
        if (compressed)
        {
            ReadCompressedHeader();
        }
        else
        {
            ReadPlainHeader();
        }
        PayloadFileOffset = endOffset - reader.Remaining;
        Payload = reader.Bytes(payloadBytes);
        if (!compressed)
        {
            reader.Skip(Math.Min(reader.Remaining, -(PayloadFileOffset + payloadBytes) & 3));
        }
        return true;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void ReadCompressedHeader()
    {
        var present = (Present)reader.U8();
        if ((present & Present.MetadataId) != 0)
        {
            MetadataId = (uint)reader.VarInt();
        }
        if ((present & Present.CaptureThreadAndSequence) != 0)
        {
            Sequence += (uint)reader.VarInt();
            CaptureThreadId = reader.VarInt();
            reader.VarInt(); // processor
        }
        if (MetadataId != 0)
        {
            Sequence++;
        }
        if ((present & Present.ThreadId) != 0)
        {
            ThreadId = reader.VarInt();
        }
        if ((present & Present.StackId) != 0)
        {
            StackId = (uint)reader.VarInt();
        }
        Ticks += (long)reader.VarInt(); // A step back is stored wrapped.
        if ((present & Present.ActivityId) != 0)
        {
            reader.Skip(GuidBytes);
        }
        if ((present & Present.RelatedActivityId) != 0)
        {
            reader.Skip(GuidBytes);
        }
        if ((present & Present.PayloadSize) != 0)
        {
            payloadBytes = (uint)reader.VarInt();
        }
    }

    private void ReadPlainHeader()
    {
        reader.Skip(4); // event size
        MetadataId = reader.U32() & 0x7FFFFFFF;
        Sequence = reader.U32();
        ThreadId = reader.U64();
        CaptureThreadId = reader.U64();
        reader.Skip(4); // processor
        StackId = reader.U32();
        Ticks = (long)reader.U64();
        reader.Skip(2 * GuidBytes);
        payloadBytes = reader.U32();
    }
}
