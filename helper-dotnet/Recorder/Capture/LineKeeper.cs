using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.NetTrace.Containers;
using Dotflame.Decoder.NetTrace.Lines;

namespace Dotflame.Decoder.Capture;

/// <summary>Copies the lines of the compiled methods from their PDBs into a finished trace, since the next build replaces those.</summary>
internal sealed class LineKeeper
{
    /// <summary>Other tools read no event of more than 64 KB.</summary>
    private const int MostPointsInEvent = 80;
    private const long CaptureThread = int.MaxValue - 1;
    private const int BytesBetweenModuleAndToken = 12;

    private readonly EventTypes types = new();
    private readonly ProcessLines process = new();
    private readonly HashSet<(ulong Module, int Token)> methods = [];
    private long lastTicks;

    /// <summary>A trace that cannot get its lines stays as it is.</summary>
    public static void AppendTo(string path)
    {
        try
        {
            var keeper = new LineKeeper();
            (_, bool isWhole) = TraceBlocks.Walk(path, keeper.Read);
            if (isWhole && keeper.ListEvents() is { Count: > 0 } events)
            {
                keeper.Append(path, events);
            }
        }
        catch (Exception error) when (error is DecodeException or IOException)
        {
            // Its lines are then looked for when it is opened.
        }
    }

    private void Read(string blockName, ReadOnlySpan<byte> content, long fileOffset)
    {
        if (blockName is not ("MetadataBlock" or "EventBlock"))
        {
            return;
        }
        bool isMetadata = blockName == "MetadataBlock";
        for (var cursor = new EventCursor(content, fileOffset, isVersion6: false); cursor.MoveNext();)
        {
            lastTicks = Math.Max(lastTicks, cursor.Event.Ticks);
            if (isMetadata)
            {
                types.DefineFromPayload(cursor.Event.Payload);
                continue;
            }
            EventKind kind = types.Find(cursor.MetadataId).Kind;
            if (kind == EventKind.Module)
            {
                process.AddModule(cursor.Event.Payload);
            }
            else if (kind is EventKind.MethodLoad or EventKind.MethodUnload or EventKind.MethodRundown)
            {
                var reader = new ByteReader(cursor.Event.Payload);
                (_, ulong module) = (reader.U64(), reader.U64());
                reader.Skip(BytesBetweenModuleAndToken);
                methods.Add((module, (int)reader.U32()));
            }
        }
    }

    private List<OwnEvent> ListEvents()
    {
        var sources = new SourceTable();
        List<OwnEvent> lines = [.. methods.SelectMany(method => (process.PdbOf(method.Module, sources.Pdbs)?.PointsOf(method.Token) ?? []).Chunk(MostPointsInEvent)
            .Select(points => OwnEvent.Of(RecorderEvent.MethodLines, method.Module, method.Token, KeptLines.Format(points, sources.NumberOf))))];
        return [.. sources.Files.Select((file, number) => OwnEvent.Of(RecorderEvent.SourceFile, number, file.Path, file.Checksum, file.Url)), .. lines];
    }

    private void Append(string path, List<OwnEvent> events)
    {
        using var output = new FileStream(path, FileMode.Open, FileAccess.Write, FileShare.Read, bufferSize: 0);
        long endMarkOffset = output.Seek(-1, SeekOrigin.End);
        var writer = new BlockWriter(output, CaptureThread);
        try
        {
            writer.WriteDefinitions([OwnEvent.Definition(RecorderEvent.SourceFile), OwnEvent.Definition(RecorderEvent.MethodLines)], lastTicks);
            writer.WriteEvents(events.Select(each => each.At(lastTicks, CaptureThread)), isSorted: true);
            writer.WriteEndMark();
        }
        catch (IOException)
        {
            // The disk is full, but the byte of the end mark was there before.
            output.SetLength(endMarkOffset + 1);
            output.Position = endMarkOffset;
            writer.WriteEndMark();
        }
    }
}
