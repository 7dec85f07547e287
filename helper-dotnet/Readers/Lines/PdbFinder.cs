using System.Reflection.PortableExecutable;
using System.Text.RegularExpressions;

namespace Dotflame.Decoder.Lines;

/// <summary>Finds the PDB of a module's very build: beside the module, inside it, where it was built, or in the user's folders of symbols.</summary>
/// <param name="root">What goes before the paths of a process that has files of its own.</param>
internal sealed partial class PdbFinder(string root = "")
{
    private readonly Dictionary<Guid, PortablePdb?> readAhead = [];

    /// <summary>The files in those folders, by name.</summary>
    public static ILookup<string, string> Symbols => field ??= ListSymbols();

    /// <summary>By module, why a PDB of its name is of no use: `stale`, `windows` or `damaged`.</summary>
    public Dictionary<string, string> Problems { get; } = [];

    /// <summary>Those of the modules that were read ahead, by their PDB's id.</summary>
    public Dictionary<Guid, PEReader?> Images { get; } = [];

    /// <summary>For a reader that will be confined, and can then open no file.</summary>
    public void ReadAhead(IEnumerable<string> modules)
    {
        foreach (string path in modules.Where(path => IsLocal(path) && !SharedFramework().IsMatch(path)))
        {
            try
            {
                using PEReader? image = IsReadable(root + path) ? new(File.OpenRead(root + path)) : null;
                if (image?.ReadDebugDirectory().LastOrDefault(entry => entry.IsPortableCodeView) is { DataSize: > 0 } entry && image.ReadCodeViewDebugDirectoryData(entry) is var pdb)
                {
                    readAhead[pdb.Guid] = Find(new(ProgramName.AssemblyName(path), path, pdb.Guid, pdb.Path));
                    // A self-contained program has all of .NET beside it.
                    bool isDotnets = readAhead[pdb.Guid] is null && ProgramName.FileName(path).Split('.')[0] is "System" or "Microsoft";
                    Images[pdb.Guid] = readAhead[pdb.Guid]?.Code?.Image ?? (isDotnets ? null : ModuleCode.OpenImage(root + path, pdb.Guid));
                }
            }
            catch (Exception error) when (PortablePdb.IsDamage(error))
            {
                // It has no lines then.
            }
        }
    }

    public PortablePdb? Find(ModuleIdentity module)
    {
        if (readAhead.TryGetValue(module.PdbId, out PortablePdb? known) || module.PdbId == Guid.Empty)
        {
            return known;
        }
        foreach (string path in Candidates(module))
        {
            try
            {
                if (Open(path, module.Name) is not PortablePdb pdb)
                {
                    continue;
                }
                if (pdb.Id == module.PdbId)
                {
                    Problems.Remove(module.Name);
                    pdb.Code = FindCode(module);
                    return pdb;
                }
                Problems[module.Name] = "stale";
            }
            catch (Exception error) when (PortablePdb.IsDamage(error))
            {
                Problems.TryAdd(module.Name, "damaged");
            }
        }
        return null;
    }

    /// <summary>A snapshot is a stranger's file, and merely asking for a network path sends the user's credentials to its host.</summary>
    public static bool IsLocal(string path) => !path.Contains('\0') && !path.Split('/', '\\').Contains("..")
        && (OperatingSystem.IsWindows() ? DrivePath().IsMatch(path) : LocalUnixPath().IsMatch(path));

    private IEnumerable<string> Candidates(ModuleIdentity module)
    {
        string[] names = [module.PdbPath[(module.PdbPath.LastIndexOfAny(['/', '\\']) + 1)..], $"{module.Name}.pdb", $"{module.Name}.dll", $"{module.Name}.exe"];
        // .NET's own libraries come without PDBs, and opening each would slow every decode.
        string[] recorded = !IsLocal(module.Path) || SharedFramework().IsMatch(module.Path) ? [] : [Path.ChangeExtension(module.Path, ".pdb"), module.Path];
        return recorded.Concat(IsLocal(module.PdbPath) ? [module.PdbPath] : []).Select(path => root + path).Concat(names.SelectMany(name => Symbols[name])).Distinct();
    }

    private ModuleCode? FindCode(ModuleIdentity module)
    {
        try
        {
            return Candidates(module).Where(path => ProgramName.IsProgramFile(path) && IsReadable(path)).Select(path => ModuleCode.Open(path, module.PdbId)).FirstOrDefault(code => code is not null);
        }
        catch (Exception error) when (PortablePdb.IsDamage(error))
        {
            return null;
        }
    }

    /// <summary>A pipe or a device has no length, and reading one might never end.</summary>
    public static bool IsReadable(string path) =>
        File.Exists(path) && (File.ResolveLinkTarget(path, returnFinalTarget: true) ?? new FileInfo(path)) is FileInfo { Exists: true, Length: > 0 and <= Limits.PdbBytes };

    private PortablePdb? Open(string path, string module)
    {
        if (!IsReadable(path))
        {
            return null;
        }
        if (!path.EndsWith(".pdb", StringComparison.OrdinalIgnoreCase))
        {
            return PortablePdb.FromModule(path);
        }
        byte[] image = File.ReadAllBytes(path);
        if (!image.AsSpan().StartsWith("Microsoft C/C++"u8))
        {
            return PortablePdb.FromImage(image);
        }
        Problems.TryAdd(module, "windows");
        return null;
    }

    /// <summary>The server has checked these folders, and their size.</summary>
    private static ILookup<string, string> ListSymbols() => (Environment.GetEnvironmentVariable("DOTFLAME_SYMBOLS") ?? "")
        .Split(Path.PathSeparator).Where(Directory.Exists).SelectMany(FilesUnder).ToLookup(path => Path.GetFileName(path), StringComparer.OrdinalIgnoreCase);

    private static IEnumerable<string> FilesUnder(string folder) =>
        new DirectoryInfo(folder).EnumerateFileSystemInfos("*", new EnumerationOptions { AttributesToSkip = 0 })
            .SelectMany(entry => entry is FileInfo ? [entry.FullName] : entry.LinkTarget is null && !entry.Name.StartsWith('.') && entry.Name != "node_modules" ? FilesUnder(entry.FullName) : []);

    [GeneratedRegex(@"^[A-Za-z]:[\\/]")]
    private static partial Regex DrivePath();

    /// <summary>These folders mount whatever host is named below them, or hold no files.</summary>
    [GeneratedRegex(@"^/(?![/\\]|\./|(net|network|afs|smb|cifs|proc|sys)/)", RegexOptions.IgnoreCase)]
    private static partial Regex LocalUnixPath();

    [GeneratedRegex(@"[\\/]shared[\\/]Microsoft\.\w+\.App[\\/]")]
    private static partial Regex SharedFramework();
}
