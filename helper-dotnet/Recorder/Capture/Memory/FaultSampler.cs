using System.Diagnostics;
using System.Runtime.InteropServices;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.Capture.Sampling;
using Dotflame.Decoder.Capture.Unwinding;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Capture.Memory;

/// <summary>
/// Finds who first touched the native memory that a process still holds, from a sample of its page faults. Each block of
/// addresses goes to the latest stack that faulted there, and weighs what is still resident in it.
/// </summary>
internal sealed class FaultSampler(int pid, LinuxThreads threads, ResidentMemory resident) : IDisposable
{
    /// <summary>Without a stack, it names nobody.</summary>
    private sealed class Block
    {
        public int Samples { get; set; }
        public long Bytes { get; set; }
        public (ulong Thread, long At, ulong[] Stack)? Fault { get; set; }
    }

    /// <summary>A prime, so that it does not keep step with the program's buffers.</summary>
    private const int Period = 127;
    private const int MostBlocks = 1 << 16;

    /// <summary>A block holds two periods. One with twice as many faults was freed and taken again, and so tells little of who keeps it.</summary>
    private const int BlockPages = 256, MostSamples = 4;
    private static readonly ulong BlockBytes = BlockPages * (ulong)Environment.SystemPageSize;
    private readonly PerfEvents faults = PerfEvents.OfPageFaults(threads, Period);
    private readonly Dictionary<ulong, Block> blocks = [];

    public Unwinder Unwinder { get; } = new(new LinuxMemory(pid));

    /// <summary>Where samples were lost, those that came may be of a method that has freed its memory since.</summary>
    public void Drain()
    {
        bool isComplete = !faults.IsFull;
        faults.Drain((sample, _) => Add(sample, isComplete));
    }

    public void Weigh()
    {
        foreach ((ulong number, Block block) in blocks)
        {
            long bytes = resident.Count(number * BlockBytes, (number + 1) * BlockBytes)?.Anonymous ?? block.Bytes;
            block.Bytes = Math.Min(bytes, (long)block.Samples * Period * Environment.SystemPageSize);
            if (bytes == 0)
            {
                blocks.Remove(number);
            }
        }
    }

    /// <summary>An event for each block that was held when it was last weighed, unless together they are fewer than <paramref name="leastBytes"/>.</summary>
    public IEnumerable<AddedEvent> Held(long leastBytes, Func<long, bool> isTooOld)
    {
        long now = Stopwatch.GetTimestamp();
        var held = blocks.Values.Where(block => block is { Fault: not null, Bytes: > 0 }).Select(block => (block.Bytes, Fault: block.Fault.GetValueOrDefault()))
            .Where(each => !isTooOld(each.Fault.At)).OrderBy(each => each.Fault.At).ToList();
        return held.Sum(each => each.Bytes) < leastBytes ? [] : held.Select(each =>
            OwnEvent.Of(RecorderEvent.NativeHeld, each.Bytes, now - each.Fault.At).At(now, (long)each.Fault.Thread) with { Stack = MemoryMarshal.AsBytes(each.Fault.Stack.AsSpan()).ToArray() });
    }

    public void Dispose() => faults.Dispose();

    private void Add(ReadOnlySpan<byte> sample, bool isComplete)
    {
        var reader = new ByteReader(sample);
        (uint process, int tid, long time, ulong address) = (reader.U32(), (int)reader.U32(), (long)reader.U64(), reader.U64());
        if (process != pid || resident.IsInHeap(address) || blocks.Count == MostBlocks)
        {
            return;
        }
        Block block = CollectionsMarshal.GetValueRefOrAddDefault(blocks, address / BlockBytes, out _) ??= new Block();
        if (++block.Samples > MostSamples || !isComplete)
        {
            block.Fault = null;
        }
        // Each core has its own ring, so samples come out of order.
        else if (time > (block.Fault?.At ?? 0) && threads.IdOf(tid) is ulong thread && PerfEvents.Walk(reader, Unwinder, isInKernel: false) is ulong[] stack)
        {
            block.Fault = (thread, time, stack);
        }
    }
}
