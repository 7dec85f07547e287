using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.NetTrace.Containers;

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
        ActivityIdOrLabels = 16,
        RelatedActivityId = 32,
        PayloadSize = 128,
    }

    private const int GuidBytes = 16;
    private readonly bool compressed;
    private readonly bool isVersion6;
    private readonly long endOffset;
    private ByteReader reader;
    private uint payloadBytes;

    public uint MetadataId;
    public uint Sequence;
    public Guid RelatedActivityId;

    /// <summary>Since version 6, this stands for the activity id.</summary>
    public uint LabelList;

    /// <summary>These two are thread ids before version 6, and indexes into the thread table since.</summary>
    public ulong CaptureThread;
    public ulong Thread;

    /// <summary>The container fills in its type and thread.</summary>
    public TraceEvent Event;

    public EventCursor(ReadOnlySpan<byte> block, long fileOffset, bool isVersion6)
    {
        this.isVersion6 = isVersion6;
        endOffset = fileOffset + block.Length;
        reader = new ByteReader(block);
        int headerBytes = reader.U16();
        compressed = (reader.U16() & 1) != 0;
        reader.Skip(headerBytes - 4);
    }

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
        Event.PayloadFileOffset = endOffset - reader.Remaining;
        Event.Payload = reader.Bytes(payloadBytes);
        if (!compressed && !isVersion6)
        {
            reader.Skip(Math.Min(reader.Remaining, -(Event.PayloadFileOffset + payloadBytes) & 3));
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
            CaptureThread = reader.VarInt();
            reader.VarInt(); // processor
        }
        if (MetadataId != 0 || isVersion6)
        {
            Sequence++;
        }
        if ((present & Present.ThreadId) != 0)
        {
            Thread = reader.VarInt();
        }
        if ((present & Present.StackId) != 0)
        {
            Event.StackId = (uint)reader.VarInt();
        }
        Event.Ticks += (long)reader.VarInt(); // A step back is stored wrapped.
        if ((present & Present.ActivityIdOrLabels) != 0)
        {
            if (isVersion6)
            {
                LabelList = (uint)reader.VarInt();
            }
            else
            {
                Event.ActivityId = new Guid(reader.Bytes(GuidBytes));
            }
        }
        if ((present & Present.RelatedActivityId) != 0 && !isVersion6)
        {
            RelatedActivityId = new Guid(reader.Bytes(GuidBytes));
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
        Thread = reader.U64();
        CaptureThread = reader.U64();
        reader.Skip(4); // processor
        Event.StackId = reader.U32();
        Event.Ticks = (long)reader.U64();
        Event.ActivityId = isVersion6 ? Guid.Empty : new Guid(reader.Bytes(GuidBytes));
        LabelList = isVersion6 ? reader.U32() : 0;
        reader.Skip(isVersion6 ? 0 : GuidBytes); // related activity id
        payloadBytes = reader.U32();
    }
}
