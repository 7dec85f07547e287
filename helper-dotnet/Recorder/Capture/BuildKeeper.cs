using Dotflame.Decoder.Lines;
using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.NetTrace.Containers;
using Dotflame.Decoder.NetTrace.Lines;

namespace Dotflame.Decoder.Capture;

/// <summary>Copies the program's version, and the lines of its compiled methods, into a finished trace, since the next build replaces their files.</summary>
internal sealed class BuildKeeper(string root)
{
    /// <summary>Other tools read no event of more than 64 KB.</summary>
    private const int MostPointsInEvent = 80;
    private const long CaptureThread = int.MaxValue - 1;
    private const int BytesBetweenModuleAndToken = 12;

    private readonly EventTypes types = new();
    private readonly ProcessLines process = new();
    private readonly HashSet<(ulong Module, int Token)> methods = [];
    private long lastTicks;
    private string program = "";

    /// <summary>A trace that cannot get its lines stays as it is.</summary>
    public static void AppendTo(string path, string root, bool isWholeRun, (double Speed, double StolenShare) machine)
    {
        try
        {
            var keeper = new BuildKeeper(root);
            (_, bool isWhole) = TraceBlocks.Walk(path, keeper.Read);
            if (isWhole)
            {
                ModuleIdentity? program = keeper.process.FindModule(ProgramName.AssemblyName(keeper.program));
                string version = AssemblyVersion.Of(program is null || !Path.IsPathRooted(program.Path) ? null : program with { Path = root + program.Path });
                keeper.Append(path, [OwnEvent.Of(RecorderEvent.Run, version, isWholeRun ? 1 : 0, machine.Speed, machine.StolenShare), .. keeper.ListEvents()]);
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
            else if (kind == EventKind.ProcessInfo)
            {
                program = ProgramName.FromCommandLine(new ByteReader(cursor.Event.Payload).TerminatedUtf16()) ?? "";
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
        (SourceTable sources, PdbFinder pdbs) = (new(), new(root));
        List<OwnEvent> lines = [.. methods.SelectMany(method => (process.PdbOf(method.Module, pdbs)?.PointsOf(method.Token) ?? []).Chunk(MostPointsInEvent)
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
            writer.WriteDefinitions(events.Select(each => each.Type).Distinct().Select(OwnEvent.Definition), lastTicks);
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
