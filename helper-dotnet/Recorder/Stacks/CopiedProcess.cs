using System.Diagnostics;
using Dotflame.Decoder.Capture;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.Dumps;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Holds a Linux process only to copy its registers and memory, and reads the copy once it runs again.</summary>
internal static class CopiedProcess
{
    /// <summary>What the helper needs beside the copy, for ClrMD and the debugging library.</summary>
    private const long ReaderBytes = 48 * Room.Megabyte;

    /// <summary>For what the program takes between our look at it and the pause.</summary>
    private const long GrowthBytes = 32 * Room.Megabyte;

    /// <summary>More than most machines copy, so that no memory is prepared that the pause cannot fill.</summary>
    private const double BytesPerSecond = 5e9;

    /// <summary>A stack can share its region with whatever lies above it.</summary>
    private const ulong MostStackBytes = 8 << 20;

    /// <summary>How long to wait, in all, for a moment without a collection.</summary>
    private static readonly TimeSpan Patience = TimeSpan.FromSeconds(3);
    private static readonly TimeSpan LookDelay = TimeSpan.FromMilliseconds(5);

    /// <summary>What to copy first when not all can be: the pages in which the runtime lists its threads, locks and heap, and then the objects that soon move.</summary>
    private sealed record Plan(MemoryRange[] RuntimePages, MemoryRange[] Young, ulong[] SegmentStarts);

    /// <summary>With <paramref name="needsAll"/>, the program is not paused unless all its memory fits in the copy.</summary>
    public static T Read<T>(int pid, TimeSpan pauseLimit, bool needsAll, Func<Moment, T> read)
    {
        Room? room = MemoryRoom.Of(Environment.ProcessId);
        if (room?.Bytes < ReaderBytes + GrowthBytes)
        {
            throw new StacksException($"reading it takes {Room.Mb(ReaderBytes + GrowthBytes)} of memory, and {room}");
        }
        using DataTarget live = DataTarget.AttachToProcess(pid, suspend: false, TrustedRuntimes.Options);
        var reader = new CapturedReader(live.DataReader);
        using var target = new DataTarget(reader, TrustedRuntimes.Options);
        var library = DebuggingLibrary.Of(target, pid);
        // This one keeps the debugging library loaded for the others. One that needs confinement can be loaded only after the pause.
        using ClrRuntime? first = library.NeedsConfinement ? null : library.Open(target);
        using var memory = new WritableMemory(pid);
        long wanted = (long)Math.Min(memory.Regions().SelectMany(memory.UsedRuns).Sum(run => (long)run.Length) * 1.1, pauseLimit.TotalSeconds * BytesPerSecond) + GrowthBytes;
        long afforded = (room?.Bytes - ReaderBytes) / 2 ?? wanted;
        if (needsAll && afforded < wanted)
        {
            throw new StacksException($"a copy of it and reading that take {Room.Mb(2 * wanted + ReaderBytes)} of memory, and {room}");
        }
        using var copy = new MemoryCopy(pid, Math.Min(wanted, afforded));
        Plan plan = first is null ? new Plan([], [], []) : MakePlan(library, target, reader);
        // The runtime knows its threads by the ids that they have inside.
        bool isInNamespace = LinuxThreads.InnermostId($"/proc/{pid}") != pid;
        var waited = Stopwatch.StartNew();
        bool IsOutsideCollection() => first is null || Look(library, target, runtime => runtime.Heap.CanWalkHeap);
        for (TimeSpan paused = default; ; Thread.Sleep(LookDelay))
        {
            // Looking at the running program costs it no pause.
            while (waited.Elapsed < Patience && !IsOutsideCollection())
            {
                Thread.Sleep(LookDelay);
            }
            TimeSpan left = pauseLimit - paused;
            AwaitsGap? gap = null;
            Task<bool> isStill = Task.FromResult(true);
            TimeSpan pause = PausedProcess.Hold(pid, left, (registers, isLate) =>
            {
                // A copy of a collection is of no use, and is given up early. Another thread looks, so that the pause never waits for the debugging library.
                isStill = Task.Run(IsOutsideCollection);
                reader.Contexts = registers.ToDictionary(thread => (uint)(isInNamespace ? LinuxThreads.InnermostId($"/proc/{thread.Key}") ?? thread.Key : thread.Key), thread => ThreadContexts.From(thread.Value));
                gap = Fill(copy, memory, plan, registers.Values.Select(ThreadContexts.StackPointer),
                    () => isStill is { IsCompletedSuccessfully: true, Result: false } ? AwaitsGap.Collection : isLate() ? AwaitsGap.Pause : null);
            });
            paused += pause;
            isStill.Wait();
            reader.Copy = copy;
            using ClrRuntime runtime = OpenAfresh(library, target);
            // A collection may have begun since the look. All attempts together keep to the limit.
            if (first is null || paused + pause > pauseLimit || (gap != AwaitsGap.Collection && RuntimeReader.IsHeapStill(runtime)))
            {
                bool lacksRoom = gap == AwaitsGap.Room && afforded < wanted;
                return read(new Moment(runtime, paused, gap == AwaitsGap.Room && !lacksRoom ? AwaitsGap.Pause : gap, lacksRoom ? $"{room}" : null));
            }
            reader.Copy = null;
            copy.Clear();
        }
    }

    private static Plan MakePlan(DebuggingLibrary library, DataTarget target, CapturedReader reader)
    {
        var plan = new Plan([], [], []);
        HashSet<ulong> pages = reader.PagesRead = [];
        // A plan only orders the copy, so none is needed if the look fails.
        Look(library, target, runtime =>
        {
            _ = (runtime.Threads, runtime.Heap.EnumerateSyncBlocks().Count(), RuntimeReader.IsHeapStill(runtime));
            ClrSegment[] segments = [.. runtime.Heap.Segments];
            plan = new Plan(
                [.. pages.Select(page => MemoryRange.CreateFromLength(page, MemoryCopy.PageBytes))],
                [.. segments.SelectMany(segment => new[] { segment.Generation0, segment.Generation1 }).Where(range => range.Length > 0)],
                [.. segments.Select(segment => segment.Start).Order()]);
            return true;
        });
        reader.PagesRead = null;
        return plan;
    }

    /// <summary>A runtime that is only flushed keeps its first answer to whether the heap can be walked.</summary>
    private static ClrRuntime OpenAfresh(DebuggingLibrary library, DataTarget target)
    {
        target.DataReader.FlushCachedData();
        return library.Open(target);
    }

    /// <summary>Runs a test on the memory as it is now. False too if that changes meanwhile.</summary>
    private static bool Look(DebuggingLibrary library, DataTarget target, Func<ClrRuntime, bool> test)
    {
        try
        {
            using ClrRuntime runtime = OpenAfresh(library, target);
            return test(runtime);
        }
        catch (Exception error) when (RuntimeReader.IsOfChangedMemory(error))
        {
            return false;
        }
    }

    /// <summary>Null if all was copied. The stacks and the runtime's lists are copied however late it is, since nothing can be told without them.</summary>
    private static AwaitsGap? Fill(MemoryCopy copy, WritableMemory memory, Plan plan, IEnumerable<ulong> stackPointers, Func<AwaitsGap?> causeToStop)
    {
        List<MemoryRange> regions = memory.Regions();
        IEnumerable<MemoryRange> stacks = stackPointers.Select(top => new MemoryRange(top, Math.Clamp(regions.Find(region => region.Contains(top)).End, top, top + MostStackBytes)));
        if (!stacks.SelectMany(memory.UsedRuns).All(copy.Add))
        {
            throw new StacksException("its threads' stacks do not fit in the memory that is left for a copy");
        }
        bool HoldsObjects(MemoryRange region) => Array.BinarySearch(plan.SegmentStarts, region.Start) is int found
            && (found >= 0 || (~found < plan.SegmentStarts.Length && plan.SegmentStarts[~found] < region.End));
        if (!plan.RuntimePages.All(copy.Add))
        {
            return AwaitsGap.Room;
        }
        // The runtime's other data lies in small regions, and a native library's bulk in large ones.
        foreach (MemoryRange run in regions.Where(region => !HoldsObjects(region)).OrderBy(region => region.Length).Concat(plan.Young).Concat(regions.Where(HoldsObjects)).SelectMany(memory.UsedRuns))
        {
            if (causeToStop() is AwaitsGap cause)
            {
                return cause;
            }
            if (!copy.Add(run))
            {
                return AwaitsGap.Room;
            }
        }
        return null;
    }
}
