using Dotflame.Decoder.Lines;

namespace Dotflame.Decoder.Model;

/// <summary>Where the profile's methods are in their source.</summary>
internal sealed class SourceTable
{
    private readonly Dictionary<SourceFile, int> numbers = [];
    private readonly Dictionary<int, (int File, int Line, int EndLine)> methods = [];
    private readonly HashSet<PortablePdb> used = [];

    public List<SourceFile> Files { get; } = [];

    /// <summary>By file and line, what the statements that were seen there call, in the words of <see cref="ModuleCode"/>.</summary>
    public Dictionary<SourceFile, Dictionary<int, HashSet<string>>> Calls { get; } = [];
    public PdbFinder Pdbs { get; init; } = new();

    /// <summary>For modules whose lines the recording has itself. Only their text needs a PDB, so a stale one is no problem.</summary>
    public PdbFinder OptionalPdbs { get; } = new();

    public void AddPdb(PortablePdb pdb) => used.Add(pdb);

    /// <summary>The texts that the PDBs hold of the files.</summary>
    public Dictionary<SourceFile, byte[]> FindEmbeddedTexts()
    {
        var texts = new Dictionary<SourceFile, byte[]>();
        int room = Limits.EmbeddedSourceBytes;
        foreach ((SourceFile file, byte[] text) in used.SelectMany(pdb => pdb.TextsOf(numbers.ContainsKey)))
        {
            room -= text.Length <= room && texts.TryAdd(file, text) ? text.Length : 0;
        }
        return texts;
    }

    public int NumberOf(SourceFile file)
    {
        if (numbers.TryAdd(file, Files.Count))
        {
            Files.Add(file);
        }
        return numbers[file];
    }

    /// <summary>A method may have lines in several files, as a constructor or a Razor page has. The file with most of them is its own.</summary>
    public void AddMethod(int function, LinePoint[] points)
    {
        if (points.Where(point => point.File is not null).GroupBy(point => point.File!).MaxBy(each => each.Count()) is { } own)
        {
            methods.TryAdd(function, (NumberOf(own.Key), own.Min(point => point.Line), own.Max(point => point.EndLine)));
        }
    }

    public void AddCalls(SourceFile file, int line, IEnumerable<string> actions)
    {
        if (actions.Any(action => action[0] == ModuleCode.Own))
        {
            Calls.TryAdd(file, []);
            Calls[file].TryAdd(line, []);
            Calls[file][line].UnionWith(actions);
        }
    }

    public void AddPlace(int function, SourceFile file, int line, int endLine) => methods[function] = (NumberOf(file), line, endLine);

    public void AddTo(Profile profile)
    {
        if (Files.Count > 0)
        {
            profile.Tables.Add(new ColumnTable("lines:methods")
                .With("fn", methods.Keys.ToArray())
                .With("file", methods.Values.Select(each => each.File).ToArray())
                .With("line", methods.Values.Select(each => each.Line).ToArray())
                .With("endLine", methods.Values.Select(each => each.EndLine).ToArray()));
        }
    }
}
