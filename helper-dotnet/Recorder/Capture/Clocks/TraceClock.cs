using System.Diagnostics;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Capture.Clocks;

/// <summary>Converts this process's Stopwatch to the ticks of a trace.</summary>
internal sealed record TraceClock(TraceHeader Header, long StopwatchAtStart)
{
    /// <summary>
    /// Runtime and Stopwatch read the same counter, which shows in a header that is dated between the request for the session
    /// and now. Otherwise, as in another time namespace, the header's time of day ties the two together.
    /// </summary>
    public static TraceClock Of(TraceHeader header, long requestedAt)
    {
        (long now, DateTime utcNow) = (Stopwatch.GetTimestamp(), DateTime.UtcNow);
        long start = (long)((Int128)header.StartTicks * Stopwatch.Frequency / header.TicksPerSecond);
        if (start < requestedAt || start > now)
        {
            double secondsAgo = (utcNow - (header.StartedAt ?? utcNow)).TotalSeconds;
            start = (long)Math.Clamp(now - secondsAgo * Stopwatch.Frequency, requestedAt, now);
        }
        return new TraceClock(header, start);
    }

    public long TicksAt(long stopwatch) => Header.StartTicks + (long)((Int128)(stopwatch - StopwatchAtStart) * Header.TicksPerSecond / Stopwatch.Frequency);
}
