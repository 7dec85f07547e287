using Microsoft.Diagnostics.Runtime;
using Microsoft.Diagnostics.Runtime.DataReaders.Implementation;

namespace Dotflame.Decoder.Dumps;

/// <summary>Books the memory in a dump. A dump does not say which pages were resident, but those that were never used are blank, and lie at the ends of a mapping.</summary>
internal static class DumpMemory
{
    private const int PageBytes = 4096;

    /// <summary>For a thread whose stack the runtime does not know.</summary>
    private const ulong ShallowStackBytes = 64 << 10;

    /// <summary>All objects count as alive, until <see cref="MemoryLedger.WithGarbage"/> says otherwise.</summary>
    public static MemoryLedger? Estimate(Dump dump, long objectBytes)
    {
        (ClrHeap heap, IDataReader memory) = (dump.Runtime.Heap, dump.Memory);
        // A minidump need not say what its regions are, and its libraries would then count as native memory.
        if (memory is not (IMemoryRegionReader regions and IThreadReader threads) || regions.EnumerateMemoryRegions().All(region => region.Type == MemoryRegionType.Unknown))
        {
            return null;
        }
        ILookup<bool, MemoryRange> own = dump.Runtime.EnumerateClrNativeHeaps().Where(each => each.Kind != NativeHeapKind.HandleTable)
            .ToLookup(each => each.Kind >= NativeHeapKind.GCBookkeeping, each => each.MemoryRange);
        MemoryRange[] heaps = Merge(own[true].Concat(heap.Segments.SelectMany(segment => new[] { segment.CommittedMemory, segment.ReservedMemory }))), loader = Merge(own[false]);
        ulong[] stackPointers = [.. threads.EnumerateOSThreadIds().Select(thread => ThreadRegisters.StackPointer(memory, thread)).Order()];
        byte[] page = new byte[PageBytes];
        bool IsUsed(ulong address) => heap.GetSegmentByAddress(address) is not null || page.AsSpan(0, memory.Read(address, page)).ContainsAnyExcept((byte)0);
        (long inHeap, long code, long stacks, long files, long native) = (0, 0, 0, 0, 0);
        foreach (MemoryRegion region in regions.EnumerateMemoryRegions().Where(region => region.State == MemoryRegionState.Commit && memory.Read(region.BaseAddress, page) > 0))
        {
            (ulong start, ulong end) = (region.BaseAddress, region.BaseAddress + region.Size);
            if (stackPointers.ElementAtOrDefault(Array.BinarySearch(stackPointers, start | 1) is int found && found < 0 ? ~found : found) is > 0 and ulong top && top < end)
            {
                // The kernel joins a stack with the mapping above it, which may be a library's buffers.
                ulong stackEnd = Math.Min(end, dump.Runtime.Threads.FirstOrDefault(thread => thread.StackLimit <= top && top < thread.StackBase)?.StackBase ?? top + ShallowStackBytes);
                // A stack has been used from its end to somewhat beyond where it stands.
                for (top -= top % PageBytes; top > start && IsUsed(top - PageBytes);)
                {
                    top -= PageBytes;
                }
                stacks += (long)(stackEnd - top);
                start = stackEnd - stackEnd % PageBytes;
            }
            while (start < end && !IsUsed(start))
            {
                start += PageBytes;
            }
            while (start < end && !IsUsed(end - PageBytes))
            {
                end -= PageBytes;
            }
            var used = new MemoryRange(start, Math.Max(start, end));
            (long ofHeap, long ofLoader) = (Overlap(heaps, used), Overlap(loader, used));
            (inHeap, code) = (inHeap + ofHeap, code + ofLoader);
            // A core file joins the mappings of neighbouring files, which then have no type. No heap is read-only.
            (region.Protect.HasFlag(MemoryRegionProtect.Execute) ? ref code
                : ref region.Type is MemoryRegionType.Image or MemoryRegionType.Mapped || !region.Protect.HasFlag(MemoryRegionProtect.Write) ? ref files
                : ref native) += Math.Max(0, (long)used.Length - ofHeap - ofLoader);
        }
        return inHeap == 0 ? null : new MemoryLedger(objectBytes, 0, Math.Max(0, inHeap - objectBytes), code, stacks, files, native) { IsEstimate = true };
    }

    private static MemoryRange[] Merge(IEnumerable<MemoryRange> ranges)
    {
        List<MemoryRange> merged = [];
        foreach (MemoryRange range in ranges.Where(range => range.Length > 0).OrderBy(range => range.Start))
        {
            if (merged is [.., MemoryRange last] && range.Start <= last.End)
            {
                merged[^1] = new(last.Start, Math.Max(last.End, range.End));
            }
            else
            {
                merged.Add(range);
            }
        }
        return [.. merged];
    }

    private static long Overlap(MemoryRange[] sorted, MemoryRange run)
    {
        long bytes = 0;
        for (int at = ~Array.BinarySearch(sorted, run, Comparer<MemoryRange>.Create((range, wanted) => range.End <= wanted.Start ? -1 : 1)); at < sorted.Length && sorted[at].Start < run.End; at++)
        {
            bytes += (long)(Math.Min(run.End, sorted[at].End) - Math.Max(run.Start, sorted[at].Start));
        }
        return bytes;
    }
}
