using System.Runtime.InteropServices;

namespace Dotflame.Decoder.NetTrace.Lines;

/// <summary>The runtime's maps from native to IL offsets. Each compilation of a method has one, which is read only if it is needed.</summary>
internal sealed class ILMaps
{
    /// <summary>Older runtimes cut a map off here.</summary>
    private const int MostEntries = 7000;
    private readonly List<(ulong MethodId, ulong CodeId, long PayloadOffset, int PayloadBytes)> events = [];
    private ILookup<(ulong, ulong), (long Offset, int Bytes)>? byCode;

    public void Add(in TraceEvent map)
    {
        Limits.Check(events.Count + 1L, Limits.MethodBodies, "compiled methods");
        var reader = new ByteReader(map.Payload);
        if (reader.Remaining >= 16)
        {
            events.Add((reader.U64(), reader.U64(), map.PayloadFileOffset, map.Payload.Length));
        }
    }

    /// <summary>Null if the trace has none, or one that cannot be this code's.</summary>
    public ILMap? Find(ulong methodId, ulong codeId, uint sizeBytes, IByteSource file)
    {
        byCode ??= events.ToLookup(each => (each.MethodId, each.CodeId), each => (each.PayloadOffset, each.PayloadBytes));
        var entries = new List<(uint Native, int IL)>();
        bool mayBeCut = false;
        foreach ((long offset, int bytes) in byCode[(methodId, codeId)])
        {
            var reader = new ByteReader(file.Read(offset, bytes));
            reader.Skip(16);
            int count = reader.Remaining >= 3 && reader.U8() == 0 ? reader.U16() : 0;
            if (reader.Remaining < count * 8)
            {
                return null;
            }
            int[] il = MemoryMarshal.Cast<byte, int>(reader.Bytes(count * 4)).ToArray();
            entries.AddRange(MemoryMarshal.Cast<byte, uint>(reader.Bytes(count * 4)).ToArray().Zip(il));
            mayBeCut = count >= MostEntries;
        }
        return entries.Count == 0 || entries.Exists(entry => entry.Native > sizeBytes) ? null : new ILMap([.. entries.OrderBy(entry => entry.Native)], mayBeCut);
    }
}

internal sealed class ILMap((uint Native, int IL)[] entries, bool mayBeCut)
{
    private const int NoMapping = -1, Prolog = -2;

    /// <summary>The blocks that the JIT adds are short. A longer stretch without IL is inlined code, of the statements between its neighbours.</summary>
    private const int LongestAddedBytes = 64;

    private readonly int[] offsets = [.. entries.Select(entry => entry.IL).Distinct().Order()];

    /// <summary>
    /// The IL up to the next offset that has an entry. Its start is negative for code that stands for no IL.
    /// Of entries at one place, the last is the one with code.
    /// </summary>
    public (int Start, int End) ILRangeAt(uint nativeOffset)
    {
        int index = Array.FindLastIndex(entries, entry => entry.Native <= nativeOffset);
        if (index < 0 || (mayBeCut && index == entries.Length - 1))
        {
            return (-1, -1);
        }
        bool isInlined = index > 0 && index + 1 < entries.Length && entries[index].IL == NoMapping && entries[index - 1].IL >= 0 && entries[index + 1].Native - entries[index].Native > LongestAddedBytes;
        int start = entries[isInlined ? index - 1 : index].IL;
        int end = offsets.ElementAtOrDefault(Array.BinarySearch(offsets, start) + 1) is int next && next > start ? next : int.MaxValue;
        return start == Prolog ? (0, 1) : (start, isInlined ? Math.Max(end, entries[index + 1].IL) : end);
    }
}
