using System.Buffers.Binary;
using System.Text;
using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.NetTrace.Containers;

namespace Dotflame.Decoder.Capture;

/// <summary>
/// Makes a trace that broke off readable by any tool: drops the torn block, appends the methods and modules of an
/// earlier rundown, and writes the end mark. An event of our own says that it broke off, and the rundown's closing event
/// is left out, since names may be missing.
/// </summary>
internal sealed class TraceMender(BinaryWriter output, long ticks)
{
    private const string RundownProvider = "Microsoft-Windows-DotNETRuntimeRundown";
    private const uint RundownComplete = 146;

    /// <summary>Above any id of the trace itself, since each session numbers its event types from 1.</summary>
    private const uint FirstMetadataId = 1 << 20;

    /// <summary>No real thread has this id, so these sequence numbers leave no gaps in another's.</summary>
    private const long CaptureThread = int.MaxValue;

    /// <summary>Metadata id, capture thread and sequence, thread, "is sorted" and payload size.</summary>
    private const byte PresentFields = 1 | 2 | 4 | 64 | 128;
    private const ushort BlockHeaderBytes = 20;
    private const byte EndOfStream = 1;
    private const byte EndObject = 6;
    private readonly HashSet<uint> keptTypes = [];
    private uint sequence;

    /// <summary>Returns whether the trace needed mending.</summary>
    public static bool MendIfCutShort(string path, string rundownPath)
    {
        if (HasEndMark(path))
        {
            return false;
        }
        long lastTicks = 0;
        bool hasEvent = false;
        (long usableBytes, _) = TraceBlocks.Walk(path, (name, content, offset) =>
        {
            if (name == "EventBlock")
            {
                for (var cursor = new EventCursor(content, offset, isVersion6: false); cursor.MoveNext();)
                {
                    hasEvent |= cursor.CaptureThread != RecorderEvent.ClockThread;
                    lastTicks = Math.Max(lastTicks, cursor.Event.Ticks);
                }
            }
        });
        if (!hasEvent)
        {
            throw DecodeException.Damaged("it holds no event");
        }

        using var output = new BinaryWriter(File.OpenWrite(path));
        output.BaseStream.SetLength(usableBytes);
        output.BaseStream.Position = usableBytes;
        var mender = new TraceMender(output, lastTicks);
        mender.AppendBrokeOffEvent();
        if (File.Exists(rundownPath) && HasEndMark(rundownPath))
        {
            TraceBlocks.Walk(rundownPath, mender.AppendRundownOf);
        }
        output.Write(EndOfStream);
        return true;
    }

    private static bool HasEndMark(string path)
    {
        try
        {
            return TraceBlocks.Walk(path, (_, _, _) => { }).IsWhole;
        }
        catch (DecodeException)
        {
            // A format that is newer than this walker is kept as it came.
            return new FileInfo(path).Length > 1024;
        }
    }

    private void AppendBrokeOffEvent()
    {
        const int KeywordsVersionLevelAndFieldCountBytes = 20;
        byte[] definition = BytesOf(writer =>
        {
            writer.Write(FirstMetadataId);
            writer.Write(Encoding.Unicode.GetBytes(EventTypes.Recorder + '\0'));
            writer.Write(EventTypes.BrokeOffEventId);
            writer.Write(Encoding.Unicode.GetBytes("BrokeOff\0"));
            writer.Write(new byte[KeywordsVersionLevelAndFieldCountBytes]);
        });
        WriteBlock("MetadataBlock", BytesOf(writer => WriteEvent(writer, metadataId: 0, number: 0, thread: 0, definition)));
        WriteBlock("EventBlock", BytesOf(writer => WriteEvent(writer, FirstMetadataId, ++sequence, CaptureThread, [])));
    }

    private static byte[] BytesOf(Action<BinaryWriter> write)
    {
        using var bytes = new MemoryStream();
        using var writer = new BinaryWriter(bytes);
        write(writer);
        return bytes.ToArray();
    }

    private void AppendRundownOf(string blockName, ReadOnlySpan<byte> content, long fileOffset)
    {
        if (blockName is not ("MetadataBlock" or "EventBlock"))
        {
            return;
        }
        using var events = new MemoryStream();
        using var writer = new BinaryWriter(events);
        for (var cursor = new EventCursor(content, fileOffset, isVersion6: false); cursor.MoveNext();)
        {
            if (blockName == "MetadataBlock")
            {
                WriteDefinition(writer, cursor.Event.Payload.ToArray());
            }
            else if (keptTypes.Contains(cursor.MetadataId))
            {
                WriteEvent(writer, FirstMetadataId + cursor.MetadataId, ++sequence, cursor.Thread, cursor.Event.Payload);
            }
        }
        if (events.Length > 0)
        {
            WriteBlock(blockName, events.ToArray());
        }
    }

    private void WriteDefinition(BinaryWriter writer, byte[] payload)
    {
        var reader = new ByteReader(payload);
        uint id = reader.U32();
        if (reader.TerminatedUtf16() == RundownProvider && reader.U32() != RundownComplete)
        {
            keptTypes.Add(id);
            BinaryPrimitives.WriteUInt32LittleEndian(payload, FirstMetadataId + id);
            WriteEvent(writer, metadataId: 0, number: 0, thread: 0, payload);
        }
    }

    /// <summary>In the compressed form, which runtimes write too: number and time are steps from the block's previous event.</summary>
    private void WriteEvent(BinaryWriter writer, uint metadataId, uint number, ulong thread, ReadOnlySpan<byte> payload)
    {
        bool isFirst = writer.BaseStream.Position == 0;
        writer.Write(PresentFields);
        writer.Write7BitEncodedInt64(metadataId);
        writer.Write7BitEncodedInt64(isFirst && number > 0 ? number - 1 : 0);
        writer.Write7BitEncodedInt64(CaptureThread);
        writer.Write7BitEncodedInt(0); // processor
        writer.Write7BitEncodedInt64((long)thread);
        writer.Write7BitEncodedInt64(isFirst ? ticks : 0);
        writer.Write7BitEncodedInt(payload.Length);
        writer.Write(payload);
    }

    private void WriteBlock(string name, byte[] events)
    {
        output.Write([5, 5, 1]); // begin the object, and its type
        output.Write(2); // version
        output.Write(2); // oldest reader
        output.Write(name.Length);
        output.Write(Encoding.ASCII.GetBytes(name));
        output.Write(EndObject);
        output.Write(BlockHeaderBytes + events.Length);
        output.Write(new byte[-output.BaseStream.Position & 3]);
        output.Write(BlockHeaderBytes);
        output.Write((ushort)1); // headers are compressed
        output.Write(ticks);
        output.Write(ticks);
        output.Write(events);
        output.Write(EndObject);
    }
}
