using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Etw;

/// <summary>The first event of a file: TRACE_LOGFILE_HEADER.</summary>
internal sealed record LogHeader(TraceHeader Trace, ulong KernelStart, long LostCount, long BuffersWritten)
{
    private const int TimeZoneBytes = 176;
    private const uint CircularMode = 2;

    public static LogHeader Read(EtwEvent first)
    {
        var reader = new ByteReader(first.Payload);
        reader.Skip(12); // buffer size, versions
        uint cores = reader.U32();
        reader.Skip(16); // end time, timer resolution, largest size
        (uint mode, uint written, _, uint pointerBytes, uint lostEvents, uint megahertz) = (reader.U32(), reader.U32(), reader.U32(), reader.U32(), reader.U32(), reader.U32());
        reader.Skip(2 * first.PointerBytes + TimeZoneBytes + 8); // names, time zone, boot time
        (long frequency, long startTime, uint clock, uint lostBuffers) = ((long)reader.U64(), (long)reader.U64(), reader.U32(), reader.U32());
        long ticksPerSecond = clock switch { 2 => TimeSpan.TicksPerSecond, 3 => megahertz * 1_000_000L, _ => frequency };
        if (ticksPerSecond <= 0 || pointerBytes is not (4 or 8))
        {
            throw DecodeException.Damaged("its header holds impossible values");
        }
        DateTime? startedAt = startTime > 0 && startTime <= DateTime.MaxValue.ToFileTimeUtc() ? DateTime.FromFileTimeUtc(startTime) : null;
        // Stacks are widened to 8 bytes as they are read.
        var trace = new TraceHeader(EtwReader.Format, startedAt, first.Ticks, ticksPerSecond, PointerBytes: 8) { CoreCount = cores };
        return new LogHeader(trace, pointerBytes == 8 ? 1UL << 63 : 1UL << 31, (long)lostEvents + lostBuffers, (mode & CircularMode) == 0 ? written : 0);
    }
}
