using System.Globalization;
using Dotflame.Decoder.Lines;

namespace Dotflame.Decoder.NetTrace.Lines;

/// <summary>The lines that dotflame's recorder copied from the PDBs into the trace. docs/reference.md has their format.</summary>
internal sealed class KeptLines
{
    private const int MostActions = 12;
    private readonly Dictionary<int, SourceFile> files = [];
    private readonly Dictionary<(ulong Module, int Token), List<(long Offset, int Bytes)>> methods = [];
    private readonly HashSet<ulong> modules = [];

    public bool HasModule(ulong id) => modules.Contains(id);

    public static string Format(IEnumerable<LinePoint> points, Func<SourceFile, int> numberOf) =>
        string.Join(' ', points.Select(point => point.File is null ? $"{point.Offset}" : $"{point.Offset}:{numberOf(point.File)}:{point.Line}:{point.EndLine}{(point.Actions is null ? "" : $"/{string.Join(',', point.Actions.TakeLast(MostActions))}")}"));

    public void Add(in TraceEvent current)
    {
        var reader = new ByteReader(current.Payload);
        Limits.Check(files.Count + methods.Count + 1L, Limits.MethodBodies, "methods with lines");
        if (current.Type.Kind == EventKind.SourceFile)
        {
            files[(int)reader.U32()] = new SourceFile(reader.TerminatedUtf16(), reader.TerminatedUtf16(), reader.TerminatedUtf16());
            return;
        }
        (ulong Module, int) key = (reader.U64(), (int)reader.U32());
        modules.Add(key.Module);
        methods.TryAdd(key, []);
        methods[key].Add((current.PayloadFileOffset + current.Payload.Length - reader.Remaining, reader.Remaining));
    }

    public LinePoint[] PointsOf(ulong module, int token, IByteSource file) =>
        [.. methods.GetValueOrDefault((module, token), []).SelectMany(part => new ByteReader(file.Read(part.Offset, part.Bytes)).TerminatedUtf16().Split(' ')).Select(Parse)];

    private LinePoint Parse(string text) => text.Split('/') is [string place, string actions]
        ? ParsePlace(place) with { Actions = actions.Split(',', StringSplitOptions.RemoveEmptyEntries) }
        : ParsePlace(text);

    private LinePoint ParsePlace(string text) => Array.ConvertAll(text.Split(':'), each => int.TryParse(each, NumberStyles.None, null, out int number) ? number : -1) switch
    {
        [>= 0 and int offset] => new LinePoint(offset, null, 0, 0),
        [>= 0 and int offset, int file, > 0 and int line, int end] when files.ContainsKey(file) && end >= line => new LinePoint(offset, files[file], line, end),
        _ => throw DecodeException.Damaged("the lines that were kept in it cannot be read"),
    };
}
