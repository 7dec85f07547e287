using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.NetTrace.Heap;

/// <summary>The objects and references of a heap, in the order of their events.</summary>
internal sealed class HeapObjectEvents(int pointerBytes)
{
    private uint nextNodeEvent;
    private uint nextEdgeEvent;
    private long announcedReferences;
    private bool hasNodeGap;
    private bool hasEdgeGap;

    public List<ulong> Addresses { get; } = [];
    public List<uint> Sizes { get; } = [];

    /// <summary>Indexes into <see cref="TypeIds"/>.</summary>
    public List<int> Types { get; } = [];
    public IndexTable TypeIds { get; } = new(Limits.HeapTypes, "types");

    /// <summary>After a lost event nobody knows whose the references are, so later objects have none.</summary>
    public List<int> ReferenceCounts { get; } = [];
    public List<ulong> References { get; } = [];

    public int Count => Addresses.Count;
    public bool IsWhole => !hasNodeGap && !hasEdgeGap && announcedReferences == References.Count;
    public bool HasOversizedObject { get; private set; }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public void AddNodes(ref ByteReader reader, uint index, uint count)
    {
        hasNodeGap |= index != nextNodeEvent++;
        Limits.Check((long)Count + count, Limits.HeapObjects, "objects");
        for (; count > 0; count--)
        {
            Addresses.Add(pointerBytes == 8 ? reader.U64() : reader.U32());
            ulong size = reader.U64();
            HasOversizedObject |= size > uint.MaxValue;
            Sizes.Add((uint)Math.Min(size, uint.MaxValue));
            Types.Add(TypeIds.Intern(reader.U64()));
            int references = (int)Math.Min(reader.U64(), int.MaxValue);
            ReferenceCounts.Add(hasNodeGap ? 0 : references);
            announcedReferences += references;
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public void AddEdges(ref ByteReader reader, uint index, uint count)
    {
        hasEdgeGap |= index != nextEdgeEvent++;
        Limits.Check((long)References.Count + count, Limits.HeapReferences, "references");
        for (; count > 0 && !hasEdgeGap; count--)
        {
            References.Add(pointerBytes == 8 ? reader.U64() : reader.U32());
            reader.U32(); // always 0, though it was meant to name the field
        }
    }
}
