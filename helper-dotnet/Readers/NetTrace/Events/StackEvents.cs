using System.Runtime.InteropServices;
using Dotflame.Decoder.NetTrace.Lines;

namespace Dotflame.Decoder.NetTrace.Events;

/// <summary>Gathers the events that weigh a stack by something other than sampled time.</summary>
internal sealed class StackEvents(TraceHeader header, StackTable stacks, SlicedEvents sliced)
{
    private const string UnknownType = "[unknown type]";
    private const double MeanBytesBetweenSamples = 102_400;
    private readonly EventRows allocationTicks = new(header, stacks);
    private readonly EventRows allocationSamples = new(header, stacks);
    private readonly EventRows nativeHeld = new(header, stacks);
    private readonly HashSet<string> typeNames = [];

    public ThrownExceptions Exceptions { get; } = new(header, stacks);
    public EventRows Contention { get; } = new(header, stacks);
    public EventRows Waits { get; } = new(header, stacks);

    /// <summary>Stands for all bytes allocated since the tick before.</summary>
    public void AddAllocationTick(in TraceEvent tick)
    {
        const int BytesAfterAmountInVersion1 = 6;
        var reader = new ByteReader(tick.Payload);
        uint shortAmount = reader.U32();
        if (reader.Remaining <= BytesAfterAmountInVersion1)
        {
            allocationTicks.Add(tick, shortAmount, UnknownType);
            return;
        }
        reader.Skip(BytesAfterAmountInVersion1);
        ulong amount = reader.U64();
        reader.Skip(header.PointerBytesOf(tick)); // type id
        allocationTicks.Add(tick, amount, ReadTypeName(ref reader));
    }

    /// <summary>Each byte has the same chance of being picked, so an object weighs its size over its own chance.</summary>
    public void AddAllocationSample(in TraceEvent sample)
    {
        var reader = new ByteReader(sample.Payload);
        reader.Skip(6 + header.PointerBytesOf(sample)); // heap kind, runtime instance, type id
        string type = ReadTypeName(ref reader);
        reader.Skip(header.PointerBytesOf(sample)); // address
        double size = Math.Max(reader.U64(), 1);
        allocationSamples.Add(sample, size / (1 - Math.Pow(1 - 1 / MeanBytesBetweenSamples, size)), type);
    }

    /// <summary>It is written at the end, when it is known what is still held, and belongs to the moment of its page fault.</summary>
    public void AddNativeHeld(in TraceEvent held)
    {
        var reader = new ByteReader(held.Payload);
        nativeHeld.Add(held, reader.U64(), typeName: null, ageMs: reader.U64() / 1e6);
    }

    public void AddException(in TraceEvent thrown)
    {
        var reader = new ByteReader(thrown.Payload);
        string type = reader.Remaining == 0 ? UnknownType : ReadTypeName(ref reader);
        Exceptions.Add(thrown, type, reader);
    }

    public void AddTo(Profile profile, int[] functionNodeOf, LineFrames lines, ProcessTable processes, long endTicks)
    {
        // Both kinds estimate the same bytes, and only the samples are free of bias.
        EventRows allocations = allocationSamples.Count > 0 ? allocationSamples : allocationTicks;
        allocations.StandForGaps(sliced.Allocations);
        Contention.StandForGaps(sliced.Contention, timesWaits: true);
        (EventRows exceptions, EventRows rethrows) = Exceptions.Finish(profile, functionNodeOf, sliced.Exceptions, processes.All.FirstOrDefault()?.Reports?.Counters);
        (MetricInfo, EventRows)[] metrics =
        [
            (new("allocations", "Allocated bytes (estimate)", "bytes", "alloc_space") { EndsInType = true, IsEstimate = true }, allocations),
            (new("contention", "Lock contention", "milliseconds", "delay") { TimesWaits = true }, Contention),
            (new("wait", "Wait-handle time", "milliseconds", "delay") { TimesWaits = true }, Waits),
            (new("exceptions", "Exceptions", "count", "exceptions") { Counts = "none", EndsInType = true, FoldsThrowHelpers = true }, exceptions),
            (new("rethrows", "Rethrows", "count", "rethrows") { Counts = "none", EndsInType = true, FoldsThrowHelpers = true }, rethrows),
            (new("native", "Native growth (estimate)", "bytes", "inuse_space") { IsEstimate = true }, nativeHeld),
        ];
        foreach ((MetricInfo info, EventRows rows) in metrics)
        {
            if (rows.Count > 0)
            {
                bool isSliced = rows == Contention ? sliced.Contention.HasGaps : (rows == exceptions || rows == rethrows) && sliced.Exceptions.HasGaps;
                profile.OtherMetrics.Add((isSliced ? info with { Label = $"{info.Label} (estimate)", IsEstimate = true } : info, rows.Finish(profile, functionNodeOf, processes, endTicks)));
                if (lines.OfNode is not null)
                {
                    profile.Tables.Add(new ColumnTable(info.Id).With("lineFrame", rows.Map(lines.OfEvent)));
                }
            }
        }
    }

    private string ReadTypeName(ref ByteReader reader)
    {
        ReadOnlySpan<char> chars = MemoryMarshal.Cast<byte, char>(reader.TerminatedUtf16Bytes());
        if (chars.IsEmpty)
        {
            return UnknownType;
        }
        if (!typeNames.GetAlternateLookup<ReadOnlySpan<char>>().TryGetValue(chars, out string? name))
        {
            // Decoding replaces lone surrogates, which JSON cannot hold.
            typeNames.Add(name = System.Text.Encoding.Unicode.GetString(MemoryMarshal.AsBytes(chars)));
        }
        return name;
    }
}
