using Dotflame.Decoder.Lines;

namespace Dotflame.Decoder.NetTrace.Lines;

/// <summary>One process's modules, and the lines of their methods.</summary>
internal sealed class ProcessLines
{
    private const int BytesBeforeModulePath = 24;
    private readonly Dictionary<ulong, ModuleIdentity> modules = [];
    private readonly Dictionary<ulong, PortablePdb?> pdbs = [];

    public KeptLines Kept { get; } = new();
    public ILMaps Maps { get; } = new();
    public int ModuleCount => modules.Count;

    public string ModuleName(ulong id) => modules.GetValueOrDefault(id)?.Name ?? "";

    public ModuleIdentity? FindModule(string name) => modules.Values.FirstOrDefault(module => module.Name == name);

    public void AddModule(ReadOnlySpan<byte> payload)
    {
        var reader = new ByteReader(payload);
        ulong id = reader.U64();
        reader.Skip(BytesBeforeModulePath - 8);
        string path = reader.TerminatedUtf16();
        var module = new ModuleIdentity(ProgramName.AssemblyName(path), path, Guid.Empty, "");
        try
        {
            reader.TerminatedUtf16Bytes(); // native image
            reader.Skip(2); // runtime instance
            var pdbId = new Guid(reader.Bytes(16));
            reader.Skip(4); // age
            module = module with { PdbId = pdbId, PdbPath = reader.TerminatedUtf16() };
        }
        catch (DecodeException)
        {
            // The event names the PDB since its version 2.
        }
        modules[id] = module;
    }

    public LinePoint[] PointsOf(ulong module, int token, SourceTable sources, IByteSource file)
    {
        PortablePdb? pdb = PdbOf(module, Kept.HasModule(module) ? sources.OptionalPdbs : sources.Pdbs);
        if (pdb is not null)
        {
            sources.AddPdb(pdb);
        }
        return Kept.HasModule(module) ? Kept.PointsOf(module, token, file) : pdb?.PointsOf(token) ?? [];
    }

    public PortablePdb? PdbOf(ulong module, PdbFinder finder)
    {
        if (!pdbs.TryGetValue(module, out PortablePdb? pdb))
        {
            pdbs[module] = pdb = modules.TryGetValue(module, out ModuleIdentity? identity) ? finder.Find(identity) : null;
        }
        return pdb;
    }
}
