using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.Dtp;

/// <summary>
/// Turns dotTrace's function ids into the profile's functions, reading a module's metadata when first needed. A method's id has its
/// module's number from bit 20 up and its MethodDef row below. With the top bit set, it indexes the overflow table of module and token.
/// </summary>
internal sealed class FunctionIds : IDisposable
{
    private const uint FirstMethodId = 0x100000;
    private const uint OverflowBit = 0x80000000;
    private const uint MethodDefTable = 0x06;
    private readonly DtpContainer container;
    private readonly FunctionTable table;
    private readonly SourceTable sources;
    private readonly Dictionary<uint, ModuleMetadata> modules = [];
    private readonly IndexTable ids = new(Limits.Nodes, "functions");
    private readonly List<int> functionOfIndex = [];
    private byte[]? overflowTable;

    public FunctionIds(DtpContainer container, Profile profile)
    {
        this.container = container;
        (table, sources) = (profile.Functions, profile.Sources);
        FindModules(container.Require(SectionType.Metadata).Expect(2));
    }

    /// <summary>Returns the id's index. Ids are numbered from 0 in the order in which they are first seen.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int Intern(uint id)
    {
        int index = ids.Intern(id);
        if (index == functionOfIndex.Count)
        {
            functionOfIndex.Add(Resolve(id));
        }
        return index;
    }

    public int Find(uint id) => ids.Find(id);

    public int FunctionAt(int index) => functionOfIndex[index];

    public List<string> DebugModules() => [.. modules.Values.Select(module => module.NameIfDebugBuild).OfType<string>().Distinct().Order(StringComparer.Ordinal)];

    public void Dispose()
    {
        foreach (ModuleMetadata module in modules.Values)
        {
            module.Dispose();
        }
    }

    private void FindModules(Section section)
    {
        long position = 0;
        uint NextU32()
        {
            position += 4;
            return new ByteReader(section.Read(position - 4, 4)).U32();
        }

        for (uint left = NextU32(); left > 0; left--)
        {
            uint number = NextU32();
            uint imageBytes = NextU32();
            if (!modules.TryAdd(number, new ModuleMetadata(section, position, imageBytes)))
            {
                throw DecodeException.Damaged($"module {number} occurs twice");
            }
            position += imageBytes;
            for (uint debugEntries = NextU32(); debugEntries > 0; debugEntries--)
            {
                position += 12;
                (uint type, uint entryBytes) = (NextU32(), NextU32());
                modules[number].DebugEntries.Add(type, position, entryBytes);
                position += entryBytes;
            }
        }
        if (position != section.Length)
        {
            throw DecodeException.Damaged("its modules do not fill their section");
        }
    }

    private int Resolve(uint id)
    {
        if (id < FirstMethodId)
        {
            return table.Special(id switch
            {
                0 => "[Native code]",
                2 => "[Garbage collection]",
                5 => "[Native or optimized code]",
                _ => $"[dotTrace frame {id}]",
            });
        }
        (uint moduleNumber, uint row) = (id & OverflowBit) == 0 ? (id >> 20, id & 0xFFFFF) : LookUpOverflow(id & ~OverflowBit);
        try
        {
            // A module emitted at run time may have no metadata in the snapshot; its time is still right.
            return modules.GetValueOrDefault(moduleNumber)?.AddMethod((int)row, table, sources) ?? table.Unnamed();
        }
        catch (Exception error) when (error is BadImageFormatException or OverflowException or ArgumentException or InvalidOperationException)
        {
            throw DecodeException.Damaged($"the metadata of module {moduleNumber} cannot be read");
        }
    }

    private (uint ModuleNumber, uint Row) LookUpOverflow(uint index)
    {
        var reader = new ByteReader(overflowTable ??= container.Require(SectionType.OverflowTable).Expect(0).ReadAll());
        if (index >= reader.U32())
        {
            throw DecodeException.Damaged("a function id lies outside the overflow table");
        }
        reader.Skip(index * 8L);
        uint moduleNumber = reader.U32();
        uint token = reader.U32();
        return (moduleNumber, token >> 24 == MethodDefTable ? token & 0xFFFFFF : 0);
    }
}
