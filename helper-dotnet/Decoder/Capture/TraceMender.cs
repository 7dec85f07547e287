using System.Buffers.Binary;
using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.NetTrace.Containers;

namespace Dotflame.Decoder.Capture;

/// <summary>
/// Makes a trace that broke off readable by any tool: drops the torn block, appends the methods and modules of an
/// earlier rundown, and writes the end mark. An event of our own says that it broke off, and the rundown's closing event
/// is left out, since names may be missing.
/// </summary>
internal sealed class TraceMender(BlockWriter writer, long ticks)
{
    private const string RundownProvider = "Microsoft-Windows-DotNETRuntimeRundown";
    private const uint RundownComplete = 146;

    /// <summary>Above any id of the trace itself, since each session numbers its event types from 1.</summary>
    private const uint FirstMetadataId = 1 << 20;

    /// <summary>No real thread has this id, so these sequence numbers leave no gaps in another's.</summary>
    private const long CaptureThread = int.MaxValue;

    private readonly HashSet<uint> keptTypes = [];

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

        using FileStream output = File.OpenWrite(path);
        output.SetLength(usableBytes);
        output.Position = usableBytes;
        var writer = new BlockWriter(output, CaptureThread);
        var mender = new TraceMender(writer, lastTicks);
        mender.AppendBrokeOffEvent();
        if (File.Exists(rundownPath))
        {
            TraceBlocks.Walk(rundownPath, mender.AppendRundownOf);
        }
        writer.WriteEndMark();
        return true;
    }

    public static bool HasEndMark(string path)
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
        writer.WriteDefinitions([OwnEvent.Definition(RecorderEvent.BrokeOff)], ticks);
        writer.WriteEvents([OwnEvent.Of(RecorderEvent.BrokeOff).At(ticks, CaptureThread)], isSorted: true);
    }

    private void AppendRundownOf(string blockName, ReadOnlySpan<byte> content, long fileOffset)
    {
        if (blockName is not ("MetadataBlock" or "EventBlock"))
        {
            return;
        }
        var events = new List<AddedEvent>();
        for (var cursor = new EventCursor(content, fileOffset, isVersion6: false); cursor.MoveNext();)
        {
            if (blockName == "MetadataBlock")
            {
                AppendDefinition(cursor.Event.Payload.ToArray());
            }
            else if (keptTypes.Contains(cursor.MetadataId))
            {
                events.Add(new AddedEvent(FirstMetadataId + cursor.MetadataId, ticks, cursor.Thread, cursor.Event.Payload.ToArray()));
            }
        }
        writer.WriteEvents(events, isSorted: true);
    }

    private void AppendDefinition(byte[] payload)
    {
        var reader = new ByteReader(payload);
        uint id = reader.U32();
        if (reader.TerminatedUtf16() == RundownProvider && reader.U32() != RundownComplete)
        {
            keptTypes.Add(id);
            BinaryPrimitives.WriteUInt32LittleEndian(payload, FirstMetadataId + id);
            writer.WriteDefinitions([payload], ticks);
        }
    }
}
