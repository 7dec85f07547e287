using System.Numerics;
using System.Runtime.CompilerServices;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Dumps;

/// <summary>Numbers a heap's objects in order of address. It keeps a bit for each place where one could start, which is far less than their addresses.</summary>
internal sealed class ObjectIndex
{
    private readonly ulong[] starts, ends, bits;
    private readonly long[] firstBits;
    private readonly int[] countBefore;
    private readonly int shift;
    private int recent;

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public ObjectIndex(ClrHeap heap, HeapCursor cursor)
    {
        ClrSegment[] segments = [.. heap.Segments.Where(segment => segment.Length > 0)];
        Limits.Check(segments.Sum(segment => (long)(segment.Length >> 20)), Limits.HeapMegabytes, "MB of heap");
        shift = BitOperations.Log2((uint)heap.Runtime.DataTarget.DataReader.PointerSize);
        // The first stands for all that lies below the heap.
        (starts, ends) = ([0, .. segments.Select(segment => segment.Start)], [0, .. segments.Select(segment => segment.End)]);
        firstBits = new long[starts.Length + 1];
        for (int segment = 0; segment < starts.Length; segment++)
        {
            firstBits[segment + 1] = firstBits[segment] + (long)((ends[segment] - starts[segment]) >> shift) + 1;
        }
        bits = new ulong[firstBits[^1] / 64 + 1];
        for (cursor.Reset(); cursor.MoveNext();)
        {
            if (cursor.Type.IsFree)
            {
                FreeBytes += (long)cursor.Size;
            }
            else if (BitOf(cursor.Address) is >= 0 and long bit)
            {
                bits[bit >> 6] |= 1UL << (int)bit;
                ObjectBytes += (long)cursor.Size;
                // For each object, one more can lead to its load context.
                MostReferences += cursor.Type.Offsets.Length * (cursor.Type.ItemBytes == 0 ? 1L : cursor.Length) + 1;
            }
        }
        countBefore = new int[bits.Length];
        for (int word = 0; word < bits.Length; word++)
        {
            countBefore[word] = Count;
            Limits.Check(Count += BitOperations.PopCount(bits[word]), Limits.HeapObjects, "objects");
        }
    }

    public int Count { get; }
    public long ObjectBytes { get; }
    public long FreeBytes { get; }
    public long MostReferences { get; }

    /// <summary>The object that starts at an address, or -1.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int At(ulong address) => BitOf(address) is >= 0 and long bit && (bits[bit >> 6] >> (int)bit & 1) != 0 ? CountThrough(bit) - 1 : -1;

    /// <summary>The last object that starts at or before an address in the heap, or -1.</summary>
    public int Around(ulong address) => BitOf(address) is >= 0 and long bit ? CountThrough(bit) - 1 : -1;

    public ulong AddressOf(int node)
    {
        int word = LastAtMost(countBefore, node);
        ulong rest = bits[word];
        for (int skipped = countBefore[word]; skipped < node; skipped++)
        {
            rest &= rest - 1;
        }
        long bit = 64L * word + BitOperations.TrailingZeroCount(rest);
        int segment = LastAtMost(firstBits, bit);
        return starts[segment] + ((ulong)(bit - firstBits[segment]) << shift);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private int CountThrough(long bit) => countBefore[bit >> 6] + BitOperations.PopCount(bits[bit >> 6] << (63 - (int)bit));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private long BitOf(ulong address)
    {
        if (address < starts[recent] || address >= ends[recent])
        {
            recent = LastAtMost(starts, address);
        }
        return address < ends[recent] ? firstBits[recent] + (long)((address - starts[recent]) >> shift) : -1;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private static int LastAtMost<T>(T[] rising, T value) where T : IComparisonOperators<T, T, bool>
    {
        int low = 0;
        for (int count = rising.Length; count > 1; count -= count / 2)
        {
            low += rising[low + count / 2] <= value ? count / 2 : 0;
        }
        return low;
    }
}
