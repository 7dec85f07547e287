using Dotflame.Decoder.Lines;

namespace Dotflame.Decoder.Dtp;

/// <summary>A module's debug directory, which a snapshot holds whole. It names the module's PDB, or is that PDB.</summary>
internal sealed class DebugEntries(Section section)
{
    private const uint CodeView = 2;
    private const uint EmbeddedPdb = 17;
    private const int BytesBeforePdbPath = 24;
    private readonly Dictionary<uint, (long Offset, uint Bytes)> entries = [];

    /// <summary>A precompiled module names its native PDB first, so the last of a type counts.</summary>
    public void Add(uint type, long offset, uint bytes) => entries[type] = (offset, bytes);

    public PortablePdb? FindPdb(string module, PdbFinder finder)
    {
        if (Read(CodeView) is not { Length: > BytesBeforePdbPath } view || !view.AsSpan().StartsWith("RSDS"u8))
        {
            return null;
        }
        var id = new Guid(view.AsSpan(4, 16));
        try
        {
            if (Read(EmbeddedPdb) is byte[] embedded && PortablePdb.FromEmbedded(embedded) is var pdb && pdb.Id == id)
            {
                return pdb;
            }
        }
        catch (Exception error) when (PortablePdb.IsDamage(error))
        {
            // The module itself may be among the user's symbols.
        }
        return finder.Find(new ModuleIdentity(module, "", id, System.Text.Encoding.UTF8.GetString(view.AsSpan(BytesBeforePdbPath)).Split('\0')[0]));
    }

    private byte[]? Read(uint type) => entries.TryGetValue(type, out var entry) ? section.Read(entry.Offset, entry.Bytes) : null;
}
