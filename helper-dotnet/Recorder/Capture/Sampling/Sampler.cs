using System.Diagnostics;
using System.Runtime.InteropServices;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.Capture.Unwinding;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Capture.Sampling;

/// <summary>Its message says why this process cannot be sampled in that way, and what would allow it.</summary>
internal sealed class SamplerException(string message) : Exception(message);

/// <summary>Samples a process from outside, wherever its threads are. One thread calls it, from first to last.</summary>
internal abstract class Sampler(AddressSpace memory, AddedEvents events) : IDisposable
{
    private readonly Dictionary<ulong, ulong[]> latestStacks = [];

    /// <summary>As --sampler and the recording call it.</summary>
    public abstract string Name { get; }

    protected Unwinder Unwinder { get; } = new(memory);

    /// <summary><paramref name="wanted"/> is a name, or "auto" for the best that the system allows.</summary>
    public static Sampler Open(string wanted, int pid, SystemClocks? clocks, AddedEvents events, int sparing) => clocks switch
    {
        LinuxClocks linux when wanted != WindowsSampler.Engine => LinuxSampler.Open(wanted, pid, linux.Threads, events, sparing),
        WindowsClocks windows when wanted == WindowsSampler.Engine => new WindowsSampler(new WindowsMemory(pid), windows, events),
        WindowsClocks when wanted == "auto" => throw new SamplerException("On Windows the exact sampler has been tested only under Wine, so it has to be asked for: record with --sampler suspend."),
        _ => throw new SamplerException(wanted == "auto" ? "macOS lets no ordinary program read another's threads: for exact samples, record the program on Linux." : $"This system has no sampler {wanted}: leave out --sampler."),
    };

    public virtual void Start()
    {
    }

    /// <summary>Waits for the next moment of sampling, and samples.</summary>
    public abstract void Step();

    /// <summary>Other tools weigh a sample by the time until the next, so each thread gets a last one.</summary>
    public virtual void Stop()
    {
        foreach (ulong thread in latestStacks.Keys.ToArray())
        {
            AddEnd(thread);
        }
    }

    public IEnumerable<OwnEvent> NameNativeFrames(Dictionary<ulong, Image> others) => NativeNames.Of(Unwinder.NativeFrames.UnionBy(others, frame => frame.Key).ToDictionary());

    public virtual void Dispose()
    {
    }

    /// <summary>A program whose work recurs must not be met at the same point of it every time.</summary>
    protected static long Jittered(long ticks) => ticks / 2 + Random.Shared.NextInt64(ticks);

    protected void AddRunning(ulong thread, long stopwatch, ulong[] stack, long weightTicks) =>
        Add(thread, stopwatch, stack, (int)Math.Clamp(weightTicks * 1_000_000 / Stopwatch.Frequency, 1, int.MaxValue));

    protected void AddWaiting(ulong thread, long stopwatch, ulong[] stack) => Add(thread, stopwatch, stack, SampledFrames.Waiting);

    protected void AddWoke(ulong thread, long stopwatch) => events.Add(OwnEvent.Of(RecorderEvent.Woke, thread).At(stopwatch, RecorderEvent.ClockThread));

    protected void AddEnd(ulong thread)
    {
        if (latestStacks.TryGetValue(thread, out ulong[]? stack))
        {
            Add(thread, Stopwatch.GetTimestamp(), stack, SampledFrames.Ended);
            latestStacks.Remove(thread);
        }
    }

    private void Add(ulong thread, long stopwatch, ulong[] stack, int runningUs)
    {
        const int External = 1, Managed = 2;
        latestStacks[thread] = stack;
        events.Add(OwnEvent.Of(RecorderEvent.Sample, runningUs > 0 ? Managed : External, runningUs).At(stopwatch, (long)thread) with { Stack = MemoryMarshal.AsBytes(stack.AsSpan()).ToArray() });
    }
}
