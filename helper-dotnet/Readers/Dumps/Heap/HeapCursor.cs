using System.Runtime.CompilerServices;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Dumps;

/// <summary>
/// Steps through a heap's objects in order of address, with the sizes that SOS gives them. ClrMD describes each type once.
/// Its own walk asks about every object, which takes ten times as long.
/// </summary>
internal sealed class HeapCursor(ClrHeap heap)
{
    private const int WindowBytes = 1 << 18, RecentTypes = 1024;

    private readonly IDataReader reader = heap.Runtime.DataTarget.DataReader;
    private readonly uint pointerBytes = (uint)heap.Runtime.DataTarget.DataReader.PointerSize;
    private readonly byte[] window = new byte[WindowBytes];
    private readonly Dictionary<ulong, TypeLayout?> byMethodTable = [];
    private readonly (ulong MethodTable, TypeLayout? Layout)[] recent = new (ulong, TypeLayout?)[RecentTypes];

    /// <summary>What threads have claimed to allocate in holds no objects yet. The last one is never reached.</summary>
    private readonly MemoryRange[] unused = [.. heap.EnumerateAllocationContexts().Where(range => range.Length > 0).OrderBy(range => range.Start), new(ulong.MaxValue, ulong.MaxValue)];
    private ulong windowStart, windowLength, next, end, alignment;
    private int nextSegment, nextUnused;

    /// <summary>The types met so far, by their numbers.</summary>
    public List<TypeLayout> Types { get; } = [];

    public ulong Address { get; private set; }
    public TypeLayout Type { get; private set; } = null!;
    public ulong Size { get; private set; }

    /// <summary>Of an array.</summary>
    public uint Length { get; private set; }

    /// <summary>The rest of each segment in which something was no object, as where a dump is cut short or a collection was under way.</summary>
    public long UnreadBytes { get; private set; }

    public void Reset() => (next, end, nextSegment, nextUnused, UnreadBytes) = (0, 0, 0, 0, 0);

    /// <summary>The objects of some types. The test is made once for each type.</summary>
    public IEnumerable<ClrObject> ObjectsOf(Func<ClrType, bool> test)
    {
        List<bool> isWanted = [];
        for (Reset(); MoveNext();)
        {
            while (isWanted.Count <= Type.Number)
            {
                // Asking for the fields of free space crashes the debugging library of .NET 8.
                isWanted.Add(!Types[isWanted.Count].IsFree && test(Types[isWanted.Count].Type));
            }
            if (isWanted[Type.Number])
            {
                yield return heap.GetObject(Address, Type.Type);
            }
        }
    }

    /// <summary>Free space is an object too.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public bool MoveNext()
    {
        while (next < end || StartSegment())
        {
            if (next >= unused[nextUnused].Start)
            {
                next = next == unused[nextUnused].Start ? unused[nextUnused].End + 3 * pointerBytes : next;
                nextUnused++;
                continue;
            }
            // A collection marks an object in the low bits.
            ulong methodTable = PointerAt(next) & ~3UL;
            ref (ulong MethodTable, TypeLayout? Layout) slot = ref recent[(methodTable >> 3) % RecentTypes];
            if (slot.MethodTable != methodTable)
            {
                slot = (methodTable, LayoutOf(methodTable));
            }
            if (slot.Layout is TypeLayout type)
            {
                Length = type.ItemBytes == 0 ? 0 : (uint)PointerAt(next + pointerBytes);
                Size = Math.Max(3 * pointerBytes, type.BaseBytes + (ulong)Length * type.ItemBytes);
                if (Size <= end - next)
                {
                    (Address, Type) = (next, type);
                    next += (Size + alignment) & ~alignment;
                    return true;
                }
            }
            if (methodTable == 0 && IsEndOfFullContext())
            {
                next += 3 * pointerBytes;
                continue;
            }
            UnreadBytes += (long)(end - next);
            next = end;
        }
        return false;
    }

    /// <summary>0 where the memory is missing. It is quick for rising addresses.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public ulong PointerAt(ulong address)
    {
        if (address - windowStart >= windowLength && !Slide(address))
        {
            return 0;
        }
        ref byte at = ref window[(int)(address - windowStart)];
        return pointerBytes == 8 ? Unsafe.ReadUnaligned<ulong>(ref at) : Unsafe.ReadUnaligned<uint>(ref at);
    }

    /// <summary>ClrMD does not list what a thread has filled exactly, but that too is followed by room for one free object.</summary>
    private bool IsEndOfFullContext() => next + 3 * pointerBytes is ulong after
        && (after == end || (after < end && (after == unused[nextUnused].Start || LayoutOf(PointerAt(after) & ~3UL) is not null)));

    private bool Slide(ulong address)
    {
        int read = reader.Read(address, window.AsSpan(0, (int)Math.Clamp(end - address, pointerBytes, WindowBytes)));
        (windowStart, windowLength) = (address, (ulong)Math.Max(0, read - pointerBytes + 1));
        return windowLength > 0;
    }

    private bool StartSegment()
    {
        while (next >= end && nextSegment < heap.Segments.Length)
        {
            ClrSegment segment = heap.Segments[nextSegment++];
            (next, end) = (Math.Max(end, segment.Start), Math.Max(end, segment.End));
            alignment = segment.Kind is GCSegmentKind.Large or GCSegmentKind.Pinned ? 7 : pointerBytes - 1;
        }
        return next < end;
    }

    private TypeLayout? LayoutOf(ulong methodTable)
    {
        if (!byMethodTable.TryGetValue(methodTable, out TypeLayout? layout))
        {
            if (methodTable != 0 && heap.GetTypeByMethodTable(methodTable) is ClrType type)
            {
                Limits.Check(Types.Count, Limits.HeapTypes, "types");
                Types.Add(layout = new TypeLayout(type, Types.Count));
            }
            byMethodTable[methodTable] = layout;
        }
        return layout;
    }
}
