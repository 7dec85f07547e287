using Dotflame.Decoder.Heap;
using Dotflame.Decoder.Stacks;

namespace Dotflame.Decoder.Dumps;

/// <summary>Adds a dump's heap to its profile, and says what is missing of it.</summary>
internal static class DumpHeap
{
    public static void AddTo(Profile profile, Dump dump, HeapCursor cursor, Action<double> progress)
    {
        var heap = new MemoryHeap(dump.Runtime, cursor, profile.Sources);
        // The smaller kinds hold just the few objects that stacks and exceptions refer to.
        if (!dump.IsCutShort && heap.UnreadBytes > heap.Objects.ObjectBytes && dump.Runtime.Heap.CanWalkHeap || heap.Objects.Count == 0)
        {
            profile.Warnings.Add(new("no-heap", "This dump holds no heap, so it shows neither objects nor pending async methods: take one with dotflame record --dump, or with the type Heap or Full."));
            return;
        }
        progress(0.1);
        HeapGraph graph = heap.Build(holdsFinalizable: false, done => progress(0.1 + 0.3 * done));
        string? gap = dump.IsCutShort ? "the dump is cut short"
            : !RuntimeReader.IsHeapStill(dump.Runtime) ? "the dump was taken during a garbage collection"
            : heap.UnreadBytes > 0 ? $"{heap.UnreadBytes:N0} bytes of it cannot be read"
            : null;
        if (gap is not null)
        {
            profile.Warnings.Add(new(HeapWarnings.Incomplete, $"The heap is incomplete: {gap}, so totals are too low and holders may be wrong; copy or take it again."));
        }
        if (cursor.Types.Where(layout => layout.Type.Name is null or "<Unknown>").Select(layout => FieldNames.ModuleOf(layout.Type)).Distinct().ToArray() is { Length: > 0 } modules)
        {
            profile.Warnings.Add(new("heap-unnamed", $"The dump lacks the names in {string.Join(", ", modules.Take(3))}: give --symbols the folder of that very build."));
        }
        MemoryLedger? memory = gap is null ? dump.Resident?.ToLedger(heap.Objects.ObjectBytes) ?? DumpMemory.Estimate(dump, heap.Objects.ObjectBytes) : null;
        profile.Description.PayloadType = "heap";
        long garbage = HeapProfile.AddTo(profile, graph, done => progress(0.4 + 0.6 * done), savesMemory: true);
        profile.Memory = memory?.WithGarbage(heap.Objects.ObjectBytes - garbage);
    }
}
