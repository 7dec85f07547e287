using System.Buffers.Binary;
using System.Diagnostics;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Capture;

/// <summary>
/// Copies a trace block by block, and puts other events before the first block that reaches their time. There a reader
/// sorts them in among the runtime's own. Blocks are held back for a moment, so that those events have come.
/// </summary>
internal sealed class TraceMerger(Stream output, AddedEvents[] sources, BlockRedactor? redactor)
{
    private sealed record Block(byte[] Head, byte[] Content, long ArrivedAt);

    /// <summary>A runtime sends its events about every 100 ms.</summary>
    private static readonly TimeSpan Hold = TimeSpan.FromMilliseconds(400);
    private const int MostHeldBytes = 64 << 20;
    private readonly BlockWriter[] writers = Array.ConvertAll(sources, source => new BlockWriter(output, source.CaptureThread));
    private readonly Queue<Block> held = [];
    private long heldBytes;
    private long writtenTicks;

    /// <summary>
    /// <paramref name="begin"/> gives the trace's clock, and <paramref name="finish"/> ends the sources. Throws if the input
    /// breaks off, and leaves whole blocks in the output.
    /// </summary>
    public async Task CopyAsync(Stream input, Func<TraceHeader, TraceClock> begin, Func<Task> finish, CancellationToken giveUp)
    {
        byte[] start = await StreamedTrace.ReadStartAsync(input, giveUp);
        output.Write(start);
        if (StreamedTrace.HeaderIn(start) is not TraceHeader header)
        {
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
                WriteHeld(block => Stopwatch.GetElapsedTime(block.ArrivedAt) > Hold);
                // The runtime may have nothing to say for long.
                WriteAddedUpTo(clock.TicksAt(Stopwatch.GetTimestamp() - Stopwatch.Frequency));
            }
        }
        await finish();
        WriteHeld(_ => true);
        WriteAddedUpTo(long.MaxValue);
        await reading;
        writers[0].WriteEndMark();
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
            held.Enqueue(new Block(head.ToArray(), content.ToArray(), Stopwatch.GetTimestamp()));
            heldBytes += content.Length;
            WriteHeld(_ => heldBytes > MostHeldBytes);
        }
    }

    private void WriteHeld(Func<Block, bool> isDue)
    {
        const int LatestTimeOffset = 12;
        while (held.TryPeek(out Block? block) && isDue(block))
        {
            heldBytes -= held.Dequeue().Content.Length;
            ReadOnlySpan<byte> name = StreamedTrace.NameIn(block.Head);
            bool isSequencePoint = name.SequenceEqual("SPBlock"u8);
            if (isSequencePoint || name.SequenceEqual("EventBlock"u8))
            {
                long reachedTicks = BinaryPrimitives.ReadInt64LittleEndian(block.Content.AsSpan(isSequencePoint ? 0 : LatestTimeOffset));
                WriteAddedUpTo(reachedTicks);
                writtenTicks = Math.Max(writtenTicks, reachedTicks);
            }
            writers[0].WriteBlock(block.Head, block.Content);
            Array.ForEach(isSequencePoint ? writers : [], writer => writer.PassSequencePoint());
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
