using System.Diagnostics;
using Dotflame.Decoder.Capture.Sampling;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Capture.Clocks;

/// <summary>Reads a process's clocks on a thread of its own, which also drives the sampler, if there is one.</summary>
internal sealed class ClockRecorder : IDisposable
{
    private const int PeriodMs = 50;
    private const long LeastProbedNs = 1_000_000;

    /// <summary>The period grows past 250 threads, or 100 that run, so that the cost and the file do not.</summary>
    private const int ThreadsPerMs = 5, EventsPerMs = 2;
    private readonly ManualResetEventSlim stopping = new(initialState: false, spinCount: 0);
    private readonly ManualResetEventSlim started = new(initialState: false, spinCount: 0);
    private readonly SystemClocks? system;
    private readonly int sparing;
    private Thread? thread;
    private SpeedProbe? probe;
    private volatile bool hasFailed;

    public ClockRecorder(int pid, int sparing)
    {
        this.sparing = sparing;
        try
        {
            system = SystemClocks.Open(pid);
        }
        catch (Exception)
        {
            // The recording goes on without clocks, and says so.
        }
        Events.Define(RecorderEvent.OfClocks.Select(OwnEvent.Definition));
    }

    /// <summary>They are dated by the Stopwatch.</summary>
    public AddedEvents Events { get; } = new(RecorderEvent.ClockThread);
    public Sampler? Sampler { get; private set; }

    /// <summary>Of the machine, once this has stopped. Both are 0 if they were not measured.</summary>
    public (double Speed, double StolenShare) Machine => (probe?.Speed ?? 0, probe?.StolenShare ?? 0);

    /// <summary>The process's processor time at the last reading.</summary>
    public long ProcessorNs { get; private set; }

    /// <summary>False if the trace lacks some or all of its clocks.</summary>
    public bool IsComplete => thread is not null && Events is { ToTraceTicks: not null, HasOverflowed: false } && !hasFailed;

    /// <summary>Throws a <see cref="SamplerException"/> if the system does not allow it.</summary>
    public void OpenSampler(string wanted, int pid)
    {
        Sampler = Sampler.Open(wanted, pid, system, Events, sparing);
        Events.Define(OwnEvent.Definition(RecorderEvent.Sample), OwnEvent.Definition(RecorderEvent.Woke));
    }

    /// <summary>Takes the first reading, and the stack of each waiting thread, before it returns.</summary>
    public void Start(bool measuresSpeed)
    {
        try
        {
            if (system is not null && new ClockReader(system) is var reader && Read(reader) > 0)
            {
                // Only Linux says on which core a thread runs, and another core's speed says little.
                probe = measuresSpeed && system is LinuxClocks ? new SpeedProbe() : null;
                thread = new Thread(() => ReadUntilStopped(reader)) { IsBackground = true };
                thread.Start();
                started.Wait();
            }
        }
        catch (Exception)
        {
            hasFailed = true;
        }
    }

    /// <summary>Behind a router or a shared socket, the process that was measured may be another one than the trace's.</summary>
    public void Begin(TraceClock clock)
    {
        if (clock.Header.ProcessId == system?.OwnPid)
        {
            Events.ToTraceTicks = clock.TicksAt;
        }
        else
        {
            stopping.Set();
        }
    }

    /// <summary>Takes the last reading before it returns.</summary>
    public void Stop()
    {
        stopping.Set();
        thread?.Join();
        probe?.Dispose();
    }

    public void Dispose()
    {
        Stop();
        Sampler?.Dispose();
        system?.Dispose();
    }

    private void ReadUntilStopped(ClockReader reader)
    {
        try
        {
            Sampler?.Start();
            started.Set();
            for (int eventCount = 1; eventCount > 0 && !stopping.IsSet; eventCount = Read(reader))
            {
                int periodMs = Math.Max(PeriodMs, Math.Max(reader.ThreadCount / ThreadsPerMs, eventCount / EventsPerMs));
                for (long start = Stopwatch.GetTimestamp(); !stopping.Wait(Sampler is null ? periodMs : 0) && Sampler is not null && Stopwatch.GetElapsedTime(start).TotalMilliseconds < periodMs;)
                {
                    Sampler.Step();
                }
            }
            Sampler?.Stop();
        }
        catch (Exception)
        {
            hasFailed = true;
            started.Set();
        }
    }

    /// <summary>Returns the number of events, which is 0 once the process has ended.</summary>
    private int Read(ClockReader reader)
    {
        long now = Stopwatch.GetTimestamp();
        List<OwnEvent> events = reader.Read() ?? [];
        events.ForEach(each => Events.Add(each.At(now, Events.CaptureThread)));
        ProcessorNs = reader.ProcessNs;
        probe?.Follow(reader.Busiest.RanNs >= LeastProbedNs ? (system as LinuxClocks)?.FolderOf(reader.Busiest.Id) : null, reader.Busiest.RanNs);
        return events.Count;
    }
}
