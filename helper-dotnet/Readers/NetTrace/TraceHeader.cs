namespace Dotflame.Decoder.NetTrace;

internal sealed record TraceHeader(string Format, DateTime? StartedAt, long StartTicks, long TicksPerSecond, int PointerBytes)
{
    public uint? ProcessId { get; init; }

    /// <summary>Logical processors, or 0 where the file does not say.</summary>
    public uint CoreCount { get; init; }

    /// <summary>The nominal time between samples, or 0 where the file does not say.</summary>
    public ulong SamplingPeriodNs { get; init; }

    public int PointerBytesOf(in TraceEvent current) => current.Thread.Process.PointerBytes ?? PointerBytes;

    public double ToMs(double ticks) => ticks * 1000.0 / TicksPerSecond;

    /// <summary>Unsigned, so that no pair of damaged times gives a negative span.</summary>
    public double MsBetween(long earlierTicks, long laterTicks) => ToMs((ulong)(laterTicks - earlierTicks));

    public double MsSinceStart(long ticks) => MsBetween(StartTicks, Math.Max(ticks, StartTicks));

    /// <summary>Reads the fields that every version begins with.</summary>
    public static TraceHeader ReadClock(string format, ref ByteReader reader)
    {
        var header = new TraceHeader(format, ReadSystemTime(ref reader), (long)reader.U64(), (long)reader.U64(), (int)reader.U32());
        return header is { TicksPerSecond: > 0, PointerBytes: 4 or 8 } ? header : throw DecodeException.Damaged("its header holds impossible values");
    }

    private static DateTime? ReadSystemTime(ref ByteReader reader)
    {
        (int year, int month, _, int day) = (reader.U16(), reader.U16(), reader.U16(), reader.U16());
        (int hour, int minute, int second, int millisecond) = (reader.U16(), reader.U16(), reader.U16(), reader.U16());
        try
        {
            return new DateTime(year, month, day, hour, minute, second, millisecond, DateTimeKind.Utc);
        }
        catch (ArgumentOutOfRangeException)
        {
            return null;
        }
    }
}
