using System.Diagnostics;
using System.Net.Sockets;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Capture.Clocks;

/// <summary>Reads a process's clocks on a thread of its own, and holds the events until the trace has come as far.</summary>
internal sealed class ClockRecorder : IAddedEvents, IDisposable
{
    private const int PeriodMs = 50;

    /// <summary>Past 500 threads the period grows, so that the cost does not.</summary>
    private const int ThreadsPerMs = 10;
    private const int MostWaiting = 20_000;
    private readonly Queue<(long Stopwatch, OwnEvent Event)> waiting = [];
    private readonly ManualResetEventSlim stopping = new(initialState: false, spinCount: 0);
    private readonly long requestedAt;
    private readonly SystemClocks? system;
    private readonly Thread? thread;
    private TraceClock? clock;
    private volatile bool hasFailed;

    /// <summary>Takes the first reading before it returns.</summary>
    public ClockRecorder(int pid, Stream session, long requestedAt)
    {
        this.requestedAt = requestedAt;
        try
        {
            system = SystemClocks.Open(PeerOf(session) ?? pid);
            var reader = new ClockReader(system);
            if (Read(reader))
            {
                thread = new Thread(() => ReadUntilStopped(reader)) { IsBackground = true };
                thread.Start();
            }
        }
        catch (Exception)
        {
            // The recording goes on without clocks, and says so.
        }
    }

    /// <summary>Raised when so many events wait that the trace must be silent.</summary>
    public event Action? Overflowing;

    /// <summary>False if the trace lacks some or all of its clocks.</summary>
    public bool IsComplete => clock is not null && !hasFailed;

    public long CaptureThread => RecorderEvent.ClockThread;

    public IEnumerable<byte[]> Begin(TraceHeader header)
    {
        // Behind a router or a shared socket, the process that was measured may be another one.
        if (thread is null || header.ProcessId != system?.OwnPid)
        {
            stopping.Set();
            return [];
        }
        clock = TraceClock.Of(header, requestedAt);
        return RecorderEvent.OfClocks.Select(OwnEvent.Definition);
    }

    public List<AddedEvent> TakeUpTo(long ticks)
    {
        var taken = new List<AddedEvent>();
        lock (waiting)
        {
            while (clock is not null && waiting.TryPeek(out (long Stopwatch, OwnEvent Event) next) && clock.TicksAt(next.Stopwatch) is long at && at <= ticks)
            {
                taken.Add(waiting.Dequeue().Event.At(at, CaptureThread));
            }
        }
        return taken;
    }

    /// <summary>Takes the last reading before it returns.</summary>
    public void Stop()
    {
        stopping.Set();
        thread?.Join();
    }

    public void Dispose()
    {
        Stop();
        system?.Dispose();
    }

    /// <summary>The kernel gives the id that the other end has in our pid namespace, or 0 if it has none.</summary>
    private static int? PeerOf(Stream session)
    {
        const int SocketLevel = 1, PeerCredentials = 17;
        Span<byte> credentials = stackalloc byte[12];
        return OperatingSystem.IsLinux() && session is NetworkStream stream && stream.Socket.GetRawSocketOption(SocketLevel, PeerCredentials, credentials) == credentials.Length
            ? BitConverter.ToInt32(credentials)
            : null;
    }

    private void ReadUntilStopped(ClockReader reader)
    {
        try
        {
            for (bool isLast = false; !isLast;)
            {
                isLast = stopping.Wait(Math.Max(PeriodMs, reader.ThreadCount / ThreadsPerMs));
                isLast |= !Read(reader);
                if (waiting.Count > MostWaiting)
                {
                    Overflowing?.Invoke();
                    // They still wait if the trace has not even begun.
                    hasFailed = waiting.Count > MostWaiting;
                    isLast |= hasFailed;
                }
            }
        }
        catch (Exception)
        {
            hasFailed = true;
        }
    }

    private bool Read(ClockReader reader)
    {
        // Dated within the lock, so that no later part of the trace is written before these events.
        lock (waiting)
        {
            long now = Stopwatch.GetTimestamp();
            List<OwnEvent>? events = reader.Read();
            events?.ForEach(each => waiting.Enqueue((now, each)));
            return events is not null;
        }
    }
}
