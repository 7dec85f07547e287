using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.Heap;

/// <summary>
/// The nodes of a .gcdump. Each is its type times two, plus one if a size follows; that size; the number of its
/// references; and each as a difference from its own index. A number is big-endian groups of seven bits, the first signed.
/// </summary>
internal static class PackedNodes
{
    /// <summary><paramref name="offsets"/> has one element more than there are nodes, and is overwritten.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static (int[] TypeOf, uint[] SizeOf, int[] Targets) Unpack(byte[] blob, int[] offsets, uint[] usualSizes)
    {
        int count = offsets.Length - 1;
        int[] typeOf = LargeArrays.Zeroed<int>(count);
        uint[] sizeOf = LargeArrays.Zeroed<uint>(count);
        // A reference takes at least a byte.
        int[] targets = LargeArrays.Zeroed<int>(Math.Min(blob.Length, Limits.HeapReferences));
        int used = 0;
        for (int node = 0; node < count; node++)
        {
            int at = offsets[node];
            offsets[node] = used;
            int typeAndFlag = Read(blob, ref at);
            int type = typeOf[node] = typeAndFlag >> 1;
            if ((uint)type >= (uint)usualSizes.Length)
            {
                throw DecodeException.Damaged("an object has an undefined type");
            }
            sizeOf[node] = (typeAndFlag & 1) == 0 ? usualSizes[type] : (uint)Read(blob, ref at);
            int references = Read(blob, ref at);
            if ((uint)references > (uint)(targets.Length - used))
            {
                Limits.Check(references <= blob.Length ? used + (long)references : 0, Limits.HeapReferences, "references");
                throw DecodeException.Damaged("an object has more references than the file holds");
            }
            for (int end = used + references; used < end; used++)
            {
                if ((uint)(targets[used] = node + Read(blob, ref at)) >= (uint)count)
                {
                    throw DecodeException.Damaged("a reference leads to no object");
                }
            }
        }
        offsets[count] = used;
        return (typeOf, sizeOf, targets);
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static void Pack(Stream blob, HeapGraph graph, int node, uint usualSize)
    {
        bool hasOwnSize = graph.SizeOf[node] != usualSize;
        Write(blob, graph.TypeOf[node] * 2 + (hasOwnSize ? 1 : 0));
        if (hasOwnSize)
        {
            Write(blob, (int)graph.SizeOf[node]);
        }
        Span<int> targets = graph.ReferencesOf(node);
        Write(blob, targets.Length);
        foreach (int target in targets)
        {
            Write(blob, target - node);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static int Read(byte[] blob, ref int at)
    {
        int group = Next(blob, ref at);
        int value = group << 25 >> 25;
        for (int groups = 1; group >= 0x80 && groups < 5; groups++)
        {
            group = Next(blob, ref at);
            value = value << 7 | group & 0x7F;
        }
        return value;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static int Next(byte[] blob, ref int at) => (uint)at < (uint)blob.Length ? blob[at++] : Overrun();

    private static int Overrun() => throw DecodeException.Damaged("an object lies outside the file's objects");

    private static void Write(Stream blob, int value)
    {
        int shift = 0;
        while (shift < 28 && value >> shift is < -64 or > 63)
        {
            shift += 7;
        }
        for (; shift > 0; shift -= 7)
        {
            blob.WriteByte((byte)(value >> shift | 0x80));
        }
        blob.WriteByte((byte)(value & 0x7F));
    }
}
