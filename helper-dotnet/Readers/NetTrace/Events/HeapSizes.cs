namespace Dotflame.Decoder.NetTrace.Events;

/// <summary>The heap's size after each GC. The statistics name no generation, but follow their GC's end on its thread.</summary>
internal sealed class HeapSizes(TraceHeader header)
{
    private const int GenerationsWithLargeObjects = 4;
    private readonly Dictionary<TraceThread, uint> endedGenerations = [];
    private readonly List<HeapSize> sizes = [];

    public void EndGc(in TraceEvent end)
    {
        var reader = new ByteReader(end.Payload);
        reader.Skip(4); // number
        // Version 0 has 16 bits, and later ones no more that count.
        endedGenerations[end.Thread] = reader.U16();
    }

    public void Add(in TraceEvent statistics)
    {
        if (!endedGenerations.Remove(statistics.Thread, out uint generation))
        {
            return;
        }
        var reader = new ByteReader(statistics.Payload);
        double bytes = 0;
        for (int i = 0; i < GenerationsWithLargeObjects; i++)
        {
            bytes += reader.U64();
            reader.Skip(8); // promoted bytes
        }
        const int BytesBeforePinnedHeap = 30;
        if (reader.Remaining >= BytesBeforePinnedHeap + 8)
        {
            reader.Skip(BytesBeforePinnedHeap);
            bytes += reader.U64();
        }
        sizes.Add(new HeapSize(header.MsSinceStart(statistics.Ticks), bytes, generation));
    }

    public List<HeapSize> Finish() => [.. sizes.OrderBy(size => size.StartMs)];
}
