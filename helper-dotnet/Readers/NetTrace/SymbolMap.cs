namespace Dotflame.Decoder.NetTrace;

/// <summary>Names code addresses from the mappings and symbols of the Universal.System provider.</summary>
internal sealed class SymbolMap
{
    public sealed record Mapping(ulong Id, ulong Start, ulong End, string FileName, long Ticks);

    /// <summary>The name stays in the file until it is needed. The end is inclusive.</summary>
    private sealed record Symbol(ulong Start, ulong End, long NameOffset, int NameBytes);

    private readonly Dictionary<TraceProcess, List<Mapping>> mappings = [];
    private readonly Dictionary<(TraceProcess, ulong MappingId), List<Symbol>> ownSymbols = [];

    // A forked process shares its parent's mapping ids, and their symbols need not be written twice.
    private readonly Dictionary<ulong, List<Symbol>> firstSymbols = [];
    private int entryCount;

    public bool HasSymbols => firstSymbols.Count > 0;

    public void AddMapping(in TraceEvent mapping)
    {
        Limits.Check(++entryCount, Limits.MethodBodies, "mappings and symbols");
        var reader = new ByteReader(mapping.Payload);
        (ulong id, ulong start, ulong end, _) = (reader.VarInt(), reader.VarInt(), reader.VarInt(), reader.VarInt());
        if (!mappings.TryGetValue(mapping.Thread.Process, out List<Mapping>? list))
        {
            mappings[mapping.Thread.Process] = list = [];
        }
        list.Add(new Mapping(id, start, end, reader.Utf8(reader.U16()), mapping.Ticks));
        mapping.Thread.Process.IsDotNet |= list[^1].FileName.EndsWith("/libcoreclr.so", StringComparison.Ordinal);
    }

    public void AddSymbol(in TraceEvent symbol)
    {
        Limits.Check(++entryCount, Limits.MethodBodies, "mappings and symbols");
        var reader = new ByteReader(symbol.Payload);
        (_, ulong mappingId, ulong start, ulong end) = (reader.VarInt(), reader.VarInt(), reader.VarInt(), reader.VarInt());
        int nameBytes = reader.U16();
        long nameOffset = symbol.PayloadFileOffset + symbol.Payload.Length - reader.Remaining;
        reader.Skip(nameBytes);
        // A kernel that hides its addresses yields a symbol that covers all memory.
        if (end < start || end - start >= long.MaxValue || nameBytes == 0)
        {
            return;
        }
        if (!ownSymbols.TryGetValue((symbol.Thread.Process, mappingId), out List<Symbol>? list))
        {
            ownSymbols[(symbol.Thread.Process, mappingId)] = list = [];
            firstSymbols.TryAdd(mappingId, list);
        }
        list.Add(new Symbol(start, end, nameOffset, nameBytes));
    }

    /// <summary>Names the process's frames that have no name yet.</summary>
    public void Resolve(TraceProcess process, SortedAddresses addresses, Naming naming)
    {
        if (!mappings.TryGetValue(process, out List<Mapping>? mapped))
        {
            return;
        }
        Mapping?[] holders = FindHolders(mapped, addresses, naming);
        var chosen = new (Symbol? Symbol, string FileName)[addresses.Count];
        foreach (Mapping mapping in mapped)
        {
            foreach (Symbol symbol in ownSymbols.GetValueOrDefault((process, mapping.Id)) ?? firstSymbols.GetValueOrDefault(mapping.Id) ?? [])
            {
                naming.Step();
                for (int i = addresses.FirstFrom(symbol.Start); i < addresses.Count && addresses.Values[i] <= symbol.End; i++)
                {
                    naming.Step();
                    // The nearest start wins, so a symbol that ends where the next begins does not take its first byte.
                    if ((holders[i] ?? mapping).FileName == mapping.FileName && symbol.Start >= (chosen[i].Symbol?.Start ?? 0))
                    {
                        chosen[i] = (symbol, mapping.FileName);
                    }
                }
            }
        }
        int function = 0;
        for (int i = 0; i < chosen.Length; i++)
        {
            if (chosen[i].Symbol is not { } symbol)
            {
                continue;
            }
            function = i > 0 && chosen[i - 1] == chosen[i] ? function : 0;
            ref int named = ref naming.FunctionOfFrame[addresses.Frames[i]];
            if (named == 0)
            {
                named = function = function != 0 ? function : AddFunction(symbol, chosen[i].FileName, naming);
            }
        }
    }

    /// <summary>Memory is mapped over again, so an address belongs to the last mapping made before it was first seen.</summary>
    public static Mapping?[] FindHolders(IEnumerable<Mapping> mapped, SortedAddresses addresses, Naming naming)
    {
        var holders = new Mapping?[addresses.Count];
        foreach (Mapping mapping in mapped.OrderBy(mapping => mapping.Ticks))
        {
            for (int i = addresses.FirstFrom(mapping.Start); i < addresses.Count && addresses.Values[i] < mapping.End; i++)
            {
                naming.Step();
                if (holders[i] is null || mapping.Ticks <= addresses.FirstSeenTicks[i])
                {
                    holders[i] = mapping;
                }
            }
        }
        return holders;
    }

    private static int AddFunction(Symbol symbol, string fileName, Naming naming)
    {
        string text = new ByteReader(naming.File.Read(symbol.NameOffset, symbol.NameBytes)).Utf8((ulong)symbol.NameBytes);
        (string module, string name, string signature) = SymbolName.Split(text, fileName);
        return naming.Functions.Method(module, name, signature);
    }
}
