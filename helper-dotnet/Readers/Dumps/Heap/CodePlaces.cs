using Dotflame.Decoder.Heap;
using Dotflame.Decoder.Lines;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Dumps;

/// <summary>Finds where types, fields and methods are in their source. A PDB knows only statements, so a field is where it is first set.</summary>
internal sealed class CodePlaces(ClrRuntime runtime, SourceTable sources)
{
    private readonly Dictionary<ModuleIdentity, PortablePdb?> pdbs = [];
    private readonly HashSet<string> asked = [];

    public Dictionary<string, SourcePlace> All { get; } = [];
    public PdbFinder Files => sources.Pdbs;

    public void Add(string name, ClrMethod method) => Add(name, method.Type.Module, _ => [(method.MetadataToken, 0)]);

    public void Add(string name, ClrType type) => Add(name, type.Module, code => type.IsArray || type.IsFree ? [] : code.MethodsOf(type.MetadataToken).Select(method => (method, 0)));

    public void Add(string name, ClrField field) => Add(name, field.ContainingType.Module, code => code.UsesOfField(field.ContainingType.MetadataToken, field.Name ?? ""));

    /// <summary>The method that makes objects of a type, if among the modules with source there is just one.</summary>
    public string? FindMaker(ClrType type)
    {
        var makers = runtime.EnumerateModules().SelectMany(module => PdbOf(module)?.Code?.Makers(FieldNames.Of(type)).Select(maker => (module, maker)) ?? []).DistinctBy(each => each.maker.Name).Take(2).ToArray();
        if (makers is not [var (module, (name, method, offset))])
        {
            return null;
        }
        Add(name, module, _ => [(method, offset)]);
        return name;
    }

    /// <summary>Empty for a method without source.</summary>
    public LinePoint[] PointsOf(ClrMethod? method)
    {
        try
        {
            if (method?.Type?.Module is ClrModule module && PdbOf(module) is PortablePdb pdb)
            {
                sources.AddPdb(pdb);
                return pdb.PointsOf(method.MetadataToken);
            }
        }
        catch (Exception error) when (PortablePdb.IsDamage(error))
        {
            // It has none then.
        }
        return [];
    }

    private void Add(string name, ClrModule? module, Func<ModuleCode, IEnumerable<(int Method, int Offset)>> find)
    {
        try
        {
            if (module is not null && asked.Add(name) && PdbOf(module) is { Code: ModuleCode code } pdb
                && find(code).Select(use => pdb.PointsOf(use.Method).LastOrDefault(point => point.Offset <= use.Offset && point.File is not null)
                    ?? pdb.PointsOf(use.Method).FirstOrDefault(point => point.File is not null)).FirstOrDefault(point => point is not null) is LinePoint first)
            {
                All[name] = new(first.File!, first.Line, first.EndLine);
                sources.AddPdb(pdb);
            }
        }
        catch (Exception error) when (PortablePdb.IsDamage(error))
        {
            // It has no place then.
        }
    }

    private PortablePdb? PdbOf(ClrModule module)
    {
        if (module.Name is not string path || module.Pdb is not PdbInfo info)
        {
            return null;
        }
        var identity = new ModuleIdentity(ProgramName.AssemblyName(path), path, info.Guid, info.Path);
        return pdbs.TryGetValue(identity, out PortablePdb? known) ? known : pdbs[identity] = sources.Pdbs.Find(identity);
    }
}
