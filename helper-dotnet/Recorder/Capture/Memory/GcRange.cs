namespace Dotflame.Decoder.Capture.Memory;

/// <summary>
/// Finds the addresses that the GC has reserved for its regions, as it does on 64-bit Linux since .NET 7. They have no name,
/// but a shape: pieces in use that each begin at a whole megabyte, with reserves between them and a large one at the end.
/// </summary>
internal static class GcRange
{
    private const ulong SmallestRegion = 1 << 20, LargeRegion = 32 << 20;

    /// <summary>The heaps of glibc's malloc have that shape too, but all have this size and begin at a multiple of it.</summary>
    public const ulong Arena = 64 << 20;

    /// <summary>Null before the GC has started, and for one that uses segments.</summary>
    public static Mapping? Find(List<Mapping> mappings) => Enumerable.Range(0, mappings.Count)
        .Where(index => mappings[index] is { Kind: MappingKind.Reserved, Bytes: > Arena })
        .Select(index => EndingAt(mappings, index))
        .MaxBy(range => range?.Bytes ?? 0);

    private static Mapping? EndingAt(List<Mapping> mappings, int last)
    {
        var starts = new List<ulong>();
        for (int index = last - 1; index >= 0 && mappings[index].End == mappings[index + 1].Start && mappings[index].Kind is MappingKind.Reserved or MappingKind.Anonymous; index--)
        {
            (Mapping each, Mapping next) = (mappings[index], mappings[index + 1]);
            if (each.Kind == MappingKind.Reserved && next.Kind == MappingKind.Anonymous && next.Start % SmallestRegion != 0)
            {
                break;
            }
            if (each.Kind == MappingKind.Anonymous && each.Start % SmallestRegion == 0)
            {
                starts.Add(each.Start);
            }
        }
        // The GC's tables lie just below its heap unless they fitted elsewhere, and only then can malloc's heaps come between.
        bool followsTables = starts.Count > 0 && mappings.FindLast(each => each.End <= starts[^1]) is { Kind: MappingKind.Reserved, Bytes: > Arena };
        while (!followsTables && starts is [.., ulong second, ulong first] && first % Arena == 0 && second % Arena == 0)
        {
            starts.RemoveAt(starts.Count - 1);
        }
        // A heap has a region for each of five generations, of which neighbours may run into each other.
        bool hasRegions = starts.Zip(starts.Skip(1)).Count(pair => pair.First - pair.Second <= LargeRegion) >= 2;
        return hasRegions ? mappings[last] with { Start = starts[^1] } : null;
    }
}
