using Dotflame.Decoder.NetTrace.Events;

namespace Dotflame.Decoder.NetTrace.Containers;

/// <summary>Version 6: blocks behind a size and a kind, with a table of threads that may belong to several processes.</summary>
internal sealed class Version6Container : TraceContainer
{
    private enum Kind : byte { End, Trace, Events, Metadata, SequencePoint, Stacks, Threads, RemoveThreads, Labels }

    private const int MajorVersionOffset = 12;
    private const int FirstBlockOffset = 20;
    private const int BlockHeadBytes = 4;
    private const uint ForgetThreads = 1;
    private const uint ForgetMetadata = 2;
    private readonly InputFile file;
    private readonly FileWindow window;
    private readonly ThreadRows threads;
    private readonly LabelLists labels = new();

    public Version6Container(InputFile file)
    {
        this.file = file;
        window = new FileWindow(file);
        uint major = new ByteReader(file.Read(MajorVersionOffset, 4)).U32();
        if (major != 6)
        {
            throw major > 6 ? UnknownVersion(major) : DecodeException.Damaged("its header is not a trace's");
        }
        Position = FirstBlockOffset;
        if (!TryTakeBlock(out Kind kind, out ReadOnlySpan<byte> content))
        {
            throw file.Truncated();
        }
        Header = kind == Kind.Trace ? ReadHeader(new ByteReader(content)) : throw DecodeException.Damaged("its header is not a trace's");
        threads = new ThreadRows(Header.ProcessId ?? 0);
    }

    public override TraceHeader Header { get; }

    public override bool ReadBlock(EventSink sink)
    {
        if (!TryTakeBlock(out Kind kind, out ReadOnlySpan<byte> content))
        {
            return false;
        }
        var reader = new ByteReader(content);
        switch (kind)
        {
            case Kind.End when content.IsEmpty:
                ReachedEndMark = true;
                return false;
            case Kind.End or Kind.Trace:
                throw DecodeException.Damaged($"the block before byte {Position:N0} is out of place");
            case Kind.Events:
                ReadEvents(content, sink);
                break;
            case Kind.Metadata:
                ReadMetadata(reader, sink.Types);
                break;
            case Kind.SequencePoint:
                ReadSequencePoint(reader, sink);
                break;
            case Kind.Stacks:
                sink.Stacks.AddBlock(content);
                break;
            case Kind.Threads:
                threads.AddBlock(reader);
                break;
            case Kind.RemoveThreads:
                RemoveThreads(reader, sink.Lost);
                break;
            case Kind.Labels:
                labels.AddBlock(reader);
                break;
            default:
                UnknownBlockBytes += BlockHeadBytes + content.Length;
                break;
        }
        return true;
    }

    private bool TryTakeBlock(out Kind kind, out ReadOnlySpan<byte> content)
    {
        kind = default;
        content = default;
        long available = file.Length - Position - BlockHeadBytes;
        if (available < 0)
        {
            return false;
        }
        var head = new ByteReader(window.Peek(Position, BlockHeadBytes));
        int size = (int)head.Unsigned(3);
        kind = (Kind)head.U8();
        if (size > available)
        {
            return false;
        }
        content = window.Peek(Position + BlockHeadBytes, size);
        Position += BlockHeadBytes + size;
        return true;
    }

    private static TraceHeader ReadHeader(ByteReader reader)
    {
        TraceHeader header = TraceHeader.ReadClock("nettrace", ref reader);
        for (uint left = reader.U32(); left > 0; left--)
        {
            header = (reader.Utf8(reader.VarInt()), reader.Utf8(reader.VarInt())) switch
            {
                ("ProcessId", string text) when uint.TryParse(text, out uint id) => header with { ProcessId = id },
                ("HardwareThreadCount", string text) when uint.TryParse(text, out uint count) => header with { CoreCount = count },
                // Despite its name, recorders store a period in nanoseconds.
                ("ExpectedCPUSamplingRate", string text) when ulong.TryParse(text, out ulong period) => header with { SamplingPeriodNs = period },
                _ => header,
            };
        }
        return header;
    }

    private static void ReadMetadata(ByteReader reader, EventTypes types)
    {
        reader.Skip(reader.U16());
        while (reader.Remaining > 0)
        {
            var row = new ByteReader(reader.Bytes(reader.U16()));
            types.Define((uint)row.VarInt(), row.Utf8(row.VarInt()), (uint)row.VarInt(), row.Utf8(row.VarInt()), row, PayloadLayout.FromVersion6);
        }
    }

    private void ReadEvents(ReadOnlySpan<byte> block, EventSink sink)
    {
        for (var cursor = new EventCursor(block, Position - block.Length, isVersion6: true); cursor.MoveNext();)
        {
            sink.Lost.OnEvent(cursor.CaptureThread, cursor.Sequence);
            cursor.Event.Type = sink.Types.Find(cursor.MetadataId);
            cursor.Event.Thread = threads.Find(cursor.Thread, sink.Processes);
            LabelLists.Labels? found = labels.Find(cursor.LabelList);
            cursor.Event.ActivityId = found?.ActivityId ?? Guid.Empty;
            cursor.Event.Labels = found?.Others;
            sink.Add(cursor.Event);
        }
    }

    private void ReadSequencePoint(ByteReader reader, EventSink sink)
    {
        reader.Skip(8); // time
        uint flags = reader.U32();
        for (uint left = reader.U32(); left > 0; left--)
        {
            sink.Lost.OnCheckpoint(reader.VarInt(), (uint)reader.VarInt());
        }
        sink.Stacks.ExpireIds();
        labels.Expire();
        if ((flags & ForgetThreads) != 0)
        {
            threads.Clear();
            sink.Lost.ForgetAll();
        }
        if ((flags & ForgetMetadata) != 0)
        {
            sink.Types.Clear();
        }
    }

    private void RemoveThreads(ByteReader reader, LostEvents lost)
    {
        while (reader.Remaining > 0)
        {
            ulong index = reader.VarInt();
            lost.OnCheckpoint(index, (uint)reader.VarInt());
            lost.Forget(index);
            threads.Remove(index);
        }
    }
}
