using Dotflame.Decoder.Heap;

namespace Dotflame.Decoder.NetTrace.Heap;

/// <summary>Adds the heap of a trace that has one to its profile.</summary>
internal static class TraceHeap
{
    public static void AddTo(Profile profile, EventSink events, InputFile file, Action keepAlive)
    {
        HeapCollector heap = events.Heap;
        if (heap.Objects.Count == 0)
        {
            return;
        }
        HeapProfile.AddTo(profile, HeapGraphBuilder.Build(heap, file), _ => keepAlive());
        // A trace that was made for its heap is not meant to have samples.
        profile.Warnings.RemoveAll(warning => warning.Code == "no-samples");
        if (HeapGraphBuilder.FindGap(events) is string gap)
        {
            profile.Warnings.Add(new(HeapWarnings.Incomplete, $"The heap is incomplete: {gap}, so totals are too low, and objects whose holders are missing count as unreachable; take it with dotflame record --heap."));
        }
        if (CountUnnamedTypes(heap) is > 0 and int unnamed)
        {
            profile.Warnings.Add(new("heap-unnamed", $"{unnamed:N0} types of the heap have no name, since the runtime names a type only once; take it with dotflame record --heap."));
        }
        if (heap.HasLaterSnapshot)
        {
            profile.Warnings.Add(new("heap-repeated", "The trace holds several heap snapshots, and only the first is shown; take each with dotflame record --heap to compare them."));
        }
    }

    public static int CountUnnamedTypes(HeapCollector heap) => heap.Objects.TypeIds.Keys.ToArray().Count(id => !heap.Types.ContainsKey(id));
}
