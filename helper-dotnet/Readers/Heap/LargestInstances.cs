using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.Heap;

/// <summary>Keeps the few objects of each type that retain most.</summary>
internal sealed class LargestInstances(int functionCount)
{
    private const int KeptOfEachType = 10;
    private readonly (double RetainedBytes, int Node)[] kept = new (double, int)[functionCount * KeptOfEachType];

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Offer(int function, int node, double retainedBytes)
    {
        int first = function * KeptOfEachType;
        int at = first + KeptOfEachType - 1;
        if (retainedBytes <= kept[at].RetainedBytes)
        {
            return;
        }
        for (; at > first && kept[at - 1].RetainedBytes < retainedBytes; at--)
        {
            kept[at] = kept[at - 1];
        }
        kept[at] = (retainedBytes, node);
    }

    /// <summary>The rows of one type are together, largest first.</summary>
    public ColumnTable ToTable(HeapGraph graph, int[] placeOf)
    {
        (double RetainedBytes, int Node)[] rows = Array.FindAll(kept, each => each.RetainedBytes > 0);
        ulong[] addresses = Array.ConvertAll(rows, row => graph.AddressOf(row.Node));
        return new ColumnTable("heap:instances")
            .WithNodes("node", Array.ConvertAll(rows, row => placeOf[row.Node]))
            .With("bytes", Array.ConvertAll(rows, row => (double)graph.SizeOf[row.Node]))
            .With("retainedBytes", Array.ConvertAll(rows, row => row.RetainedBytes))
            .With("addressHigh", Array.ConvertAll(addresses, address => (int)(address >> 32)))
            .With("addressLow", Array.ConvertAll(addresses, address => (int)address));
    }
}
