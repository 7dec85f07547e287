using System.Buffers.Binary;
using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.NetTrace.Containers;

namespace Dotflame.Decoder.Capture;

/// <summary>
/// Appends the names that a trace's own rundown lacks. A trace that broke off is made readable by any tool: its torn
/// block is dropped, and an event of our own says so. The early rundown's closing event is left out, since names may be missing.
/// </summary>
internal sealed class TraceEnding(BlockWriter writer, long ticks, bool wantsOnlyCompiled, HashSet<ulong> freedStarts)
{
    /// <summary>Above any id of the trace itself, since each session numbers its event types from 1.</summary>
    private const uint FirstMetadataId = 1 << 20;

    /// <summary>No real thread has this id, so these sequence numbers leave no gaps in another's.</summary>
    private const long CaptureThread = int.MaxValue;

    private const int HeaderBytes = 1024;

    private readonly Dictionary<uint, EventKind> keptTypes = [];

    /// <summary>Returns whether the trace was whole. <paramref name="lacksCompiled"/> says that its rundown has no compiled methods.</summary>
    public static bool Complete(string path, string? earlyRundown, bool lacksCompiled, List<AddedEvent> entryPoints, HashSet<ulong> freedStarts, IEnumerable<OwnEvent> nativeNames)
    {
        long lastTicks = 0;
        bool hasEvent = false;
        if (Walk(path, (name, content, offset) =>
        {
            for (var cursor = name == "EventBlock" ? new EventCursor(content, offset, isVersion6: false) : default; cursor.MoveNext();)
            {
                hasEvent |= cursor.Thread != RecorderEvent.ClockThread;
                lastTicks = Math.Max(lastTicks, cursor.Event.Ticks);
            }
        }) is not (long usableBytes, bool isWhole))
        {
            return true;
        }
        if (!hasEvent && !isWhole)
        {
            throw DecodeException.Damaged("it holds no event");
        }

        using FileStream output = File.OpenWrite(path);
        output.SetLength(isWhole ? usableBytes - 1 : usableBytes);
        output.Position = output.Length;
        var writer = new BlockWriter(output, CaptureThread);
        OwnEvent[] own = isWhole ? [.. nativeNames] : [OwnEvent.Of(RecorderEvent.BrokeOff), .. nativeNames];
        writer.WriteDefinitions(own.Select(each => each.Type).Distinct().Select(OwnEvent.Definition), lastTicks);
        writer.WriteEvents(own.Select(each => each.At(lastTicks, CaptureThread)), isSorted: true);
        if (!isWhole)
        {
            writer.WriteEvents(entryPoints.Select(each => each with { Ticks = lastTicks }), isSorted: true);
        }
        if (earlyRundown is not null && (lacksCompiled || !isWhole))
        {
            TraceBlocks.Walk(earlyRundown, new TraceEnding(writer, lastTicks, wantsOnlyCompiled: isWhole, freedStarts).AppendRundownOf);
        }
        writer.WriteEndMark();
        return isWhole;
    }

    /// <summary>A file can have been cut within its header.</summary>
    public static bool HasEndMark(string path) => new FileInfo(path) is { Exists: true, Length: > HeaderBytes } && Walk(path, (_, _, _) => { }) is (_, IsWhole: true);

    /// <summary>Null for a format that is newer than this walker, which is kept as it came.</summary>
    private static (long UsableBytes, bool IsWhole)? Walk(string path, TraceBlocks.Visitor visit)
    {
        try
        {
            return TraceBlocks.Walk(path, visit);
        }
        catch (DecodeException) when (new FileInfo(path).Length > HeaderBytes)
        {
            return null;
        }
    }

    private void AppendRundownOf(string blockName, ReadOnlySpan<byte> content, long fileOffset)
    {
        const int FlagsOffset = 32, IsCompiled = 8;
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
            else if (keptTypes.TryGetValue(cursor.MetadataId, out EventKind kind) && !(kind == EventKind.MethodRundown && freedStarts.Contains(MethodMap.StartOf(cursor.Event.Payload)))
                && (!wantsOnlyCompiled || kind == EventKind.ILMap || (kind == EventKind.MethodRundown && (cursor.Event.Payload[FlagsOffset] & IsCompiled) != 0)))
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
        if (reader.TerminatedUtf16() == EventTypes.Rundown && EventTypes.Classify(EventTypes.Rundown, reader.U32(), "") is not EventKind.RundownComplete and EventKind kind)
        {
            keptTypes[id] = kind;
            BinaryPrimitives.WriteUInt32LittleEndian(payload, FirstMetadataId + id);
            writer.WriteDefinitions([payload], ticks);
        }
    }
}
