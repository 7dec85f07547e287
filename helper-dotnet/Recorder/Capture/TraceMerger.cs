using System.Buffers.Binary;
using System.Diagnostics;
using Dotflame.Decoder.Capture.Before;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Capture;

/// <summary>
/// Copies a trace block by block, and puts other events before the first block that reaches their time. There a reader
/// sorts them in among the runtime's own. Blocks are held back for a moment, so that those events have come.
/// With a <paramref name="ring"/>, nothing is written until its trigger fires.
/// </summary>
internal sealed class TraceMerger(Stream output, AddedEvents[] sources, BlockRedactor? redactor, Ring? ring = null)
{
    /// <summary>A runtime sends its events about every 100 ms.</summary>
    private static readonly TimeSpan Hold = TimeSpan.FromMilliseconds(400);
    private const int MostHeldBytes = 64 << 20;
    private readonly BlockWriter[] writers = Array.ConvertAll(sources, source => new BlockWriter(output, source.CaptureThread));
    private readonly HeldBlocks held = new();
    private readonly Renumbering? renumbering = ring is null ? null : new();

    /// <summary>Null once blocks are written.</summary>
    private Ring? armed = ring;
    private long writtenTicks;

    /// <summary>
    /// <paramref name="begin"/> gives the trace's clock, and <paramref name="finish"/> ends the sources. Throws if the input
    /// breaks off, and leaves whole blocks in the output.
    /// </summary>
    public async Task CopyAsync(Stream input, Func<TraceHeader, TraceClock> begin, Func<Task> finish, CancellationToken giveUp)
    {
        byte[] start = await StreamedTrace.ReadStartAsync(input, giveUp);
        output.Write(armed is null ? start : []);
        if (StreamedTrace.HeaderIn(start) is not TraceHeader header)
        {
            _ = armed is null ? 0 : throw new PortException("The process sends a newer format, of which the moment before cannot be kept: update dotflame, or add --before 0.");
            // A newer format is kept as it comes, unless something would have to be taken out of it.
            await (redactor is null ? input.CopyToAsync(output, giveUp)
                : throw new PortException("The process sends a newer format, from which secrets cannot be removed: update dotflame, or add --keep-sensitive."));
            return;
        }
        TraceClock clock = begin(header);
        writtenTicks = header.StartTicks;
        Task reading = StreamedTrace.ReadBlocksAsync(input, Take, giveUp);
        while (await Task.WhenAny(reading, Task.Delay(Hold / 2, CancellationToken.None)) != reading)
        {
            lock (held)
            {
                if (StaysArmed(start, clock))
                {
                    continue;
                }
                WriteHeld(block => Stopwatch.GetElapsedTime(block.ArrivedAt) > Hold);
                // The runtime may have nothing to say for long.
                WriteAddedUpTo(clock.TicksAt(Stopwatch.GetTimestamp() - Stopwatch.Frequency));
            }
        }
        armed?.Trigger.Fire(Trigger.ProgramEnded);
        bool isDiscarded = StaysArmed(start, clock);
        await finish();
        if (isDiscarded)
        {
            return;
        }
        WriteHeld(_ => true);
        WriteAddedUpTo(long.MaxValue);
        await reading;
        writers[0].WriteEndMark();
    }

    /// <summary>Begins the file once the trigger has fired.</summary>
    private bool StaysArmed(byte[] start, TraceClock clock)
    {
        armed?.Trim(held, sources, clock);
        if (armed?.Trigger.Fired is Trigger.Firing fired)
        {
            writtenTicks = armed.StartTicks;
            // dotnet-trace passes over a sample at the time 0.
            output.Write(StreamedTrace.StartingAt(start, clock.Header, writtenTicks - clock.Header.TicksPerSecond / 1_000_000));
            armed.WriteOpening(writers[0]);
            // The last source is dated by the trace's own clock.
            sources[^1].Define(OwnEvent.Definition(RecorderEvent.Mark));
            sources[^1].Add(OwnEvent.Of(RecorderEvent.Mark, fired.Cause).At(clock.TicksAt(fired.At), RecorderEvent.ClockThread) with { KeepsTime = true });
            armed = null;
        }
        return armed is not null;
    }

    private void Take(Span<byte> head, ReadOnlySpan<byte> content)
    {
        ReadOnlySpan<byte> name = StreamedTrace.NameIn(head);
        if (redactor is not null && name.SequenceEqual("EventBlock"u8))
        {
            content = redactor.Redact(content);
            BinaryPrimitives.WriteInt32LittleEndian(head[^4..], content.Length);
        }
        else if (name.SequenceEqual("MetadataBlock"u8))
        {
            redactor?.Define(content);
        }
        lock (held)
        {
            if (armed is not null && name.SequenceEqual("MetadataBlock"u8))
            {
                armed.Define(content);
                return;
            }
            held.Add(new HeldBlock(head.ToArray(), content.ToArray(), Stopwatch.GetTimestamp()));
            WriteHeld(_ => armed is null && held.Bytes > MostHeldBytes);
        }
    }

    private void WriteHeld(Func<HeldBlock, bool> isDue)
    {
        while (held.TakeIf(isDue) is HeldBlock block)
        {
            if (block.Ticks is (_, long reachedTicks))
            {
                WriteAddedUpTo(reachedTicks);
                writtenTicks = Math.Max(writtenTicks, reachedTicks);
            }
            byte[] content = (block.HasEvents ? renumbering?.OfEvents(block.Content) : block.IsSequencePoint ? renumbering?.OfSequencePoint(block.Content) : null) ?? block.Content;
            BinaryPrimitives.WriteInt32LittleEndian(block.Head.AsSpan(^4..), content.Length);
            writers[0].WriteBlock(block.Head, content);
            Array.ForEach(block.IsSequencePoint ? writers : [], writer => writer.PassSequencePoint());
        }
    }

    private void WriteAddedUpTo(long ticks)
    {
        foreach ((AddedEvents source, BlockWriter writer) in sources.Zip(writers))
        {
            source.WriteUpTo(writer, writtenTicks, ticks);
        }
    }
}
