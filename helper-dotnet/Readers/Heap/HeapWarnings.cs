namespace Dotflame.Decoder.Heap;

/// <summary>Says when a heap is not all there.</summary>
internal static class HeapWarnings
{
    public const string Incomplete = "heap-incomplete";

    /// <summary>A whole heap refers to a few addresses outside it, such as those on stacks.</summary>
    private const int UsualUndefinedNodes = 2000;
    private const double UsualUndefinedShare = 0.05;

    public static void AboutDump(Profile profile, HeapGraph graph, long statedBytes, bool wasCapped)
    {
        int undefinedType = graph.Types.FindIndex(type => type.Name == GcDumpFormat.Undefined);
        int undefined = graph.TypeOf.AsSpan().Count(undefinedType);
        long bytes = 0;
        foreach (uint size in graph.SizeOf)
        {
            bytes += size;
        }
        string? cause = wasCapped ? $"its tool stopped after {graph.Count:N0} objects"
            : undefined > Math.Max(UsualUndefinedNodes, UsualUndefinedShare * graph.Count) ? $"it refers to {undefined:N0} objects that it does not hold"
            : null;
        if (cause is not null)
        {
            profile.Warnings.Add(new(Incomplete, $"The heap is incomplete: {cause}, so totals are too low and holders may be wrong; take it again with dotflame record --heap."));
        }
        // The tools add up sizes as signed 32-bit numbers, so an array of over 2 GB is 4 GB short.
        if (Math.Abs((int)(bytes - statedBytes) / (bytes + 1.0)) > 0.001 || statedBytes > 1.001 * bytes)
        {
            profile.Warnings.Add(new("heap-damaged", $"The objects add up to {bytes:N0} bytes, but the file says {statedBytes:N0}, so it may be damaged; copy it again, or take it again."));
        }
        if (graph.Types.Exists(type => type.Multiplier > 1))
        {
            profile.Warnings.Add(new("heap-sampled", $"The heap is sampled: {graph.Count:N0} objects stand for all, so counts and bytes are estimates, and retained bytes rough ones; for exact values, take it with dotflame record --heap."));
        }
    }
}
