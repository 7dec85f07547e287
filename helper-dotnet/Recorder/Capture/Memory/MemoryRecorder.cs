using System.Diagnostics;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.Capture.Sampling;
using Dotflame.Decoder.Capture.Unwinding;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Capture.Memory;

/// <summary>Records a process's resident memory, on a thread of its own, since a large heap takes longer to read than the sampler may rest.</summary>
internal sealed class MemoryRecorder(int pid, AddedEvents events, int sparing) : IDisposable
{
    private const int ReadingMs = 500, DrainingMs = 25;

    /// <summary>Page faults are sampled only once native memory has grown by this much, so most programs pay nothing for it.</summary>
    private const long LeastGrowth = 8 << 20;
    private readonly ManualResetEventSlim stopping = new(initialState: false, spinCount: 0);
    private Thread? thread;
    private FaultSampler? faults;

    /// <summary>Those of the faults' stacks, once it has stopped.</summary>
    public Dictionary<ulong, Image> NativeFrames => faults?.Unwinder.NativeFrames ?? [];

    /// <summary><paramref name="mayUnwind"/> says that the process's stacks can be followed from outside.</summary>
    public void Start(bool mayUnwind)
    {
        if (ResidentMemory.Open(pid, sparing) is ResidentMemory resident)
        {
            events.Define(OwnEvent.Definition(RecorderEvent.Resident), OwnEvent.Definition(RecorderEvent.NativeHeld));
            thread = new Thread(() => Record(resident, mayUnwind)) { IsBackground = true };
            thread.Start();
        }
    }

    public void Stop()
    {
        stopping.Set();
        thread?.Join();
    }

    public void Dispose() => Stop();

    private void Record(ResidentMemory resident, bool mayUnwind)
    {
        try
        {
            var draining = new Budget(parts: 100);
            for (long lowest = long.MaxValue; !stopping.IsSet;)
            {
                if (resident.ReadIfDue(() => faults?.Weigh()) is ResidentParts parts)
                {
                    events.Add(OwnEvent.Of(RecorderEvent.Resident, parts.Heap, parts.Code, parts.Stacks, parts.Files, parts.Native, parts.HeapCommitted).At(Stopwatch.GetTimestamp(), events.CaptureThread));
                    lowest = Math.Min(lowest, parts.Native);
                    if (mayUnwind && parts.Native - lowest >= LeastGrowth)
                    {
                        (faults, mayUnwind) = (OpenFaults(resident), false);
                    }
                }
                for (long start = Stopwatch.GetTimestamp(); !stopping.IsSet && Stopwatch.GetElapsedTime(start).TotalMilliseconds < sparing * ReadingMs;)
                {
                    stopping.Wait(faults is null ? ReadingMs : Math.Max(DrainingMs, (int)(draining.RestNs / 1_000_000)));
                    draining.Begin();
                    faults?.Drain();
                    draining.End();
                }
            }
            foreach (AddedEvent held in faults?.Held(LeastGrowth, events.IsDropped) ?? [])
            {
                events.Add(held);
            }
        }
        catch (Exception)
        {
            // The recording goes on, with the readings so far.
        }
        finally
        {
            faults?.Dispose();
            resident.Dispose();
        }
    }

    private FaultSampler? OpenFaults(ResidentMemory resident)
    {
        try
        {
            // The sampler's own list belongs to its thread. This one reads no clocks, and so holds no files.
            string folder = $"/proc/{pid}";
            return new FaultSampler(pid, new LinuxThreads(folder, sharesIds: (LinuxThreads.InnermostId(folder) ?? pid) == pid, () => null), resident);
        }
        catch (SamplerException)
        {
            return null;
        }
    }
}
