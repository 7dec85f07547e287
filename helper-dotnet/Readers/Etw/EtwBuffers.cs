using System.Buffers;
using System.Buffers.Binary;

namespace Dotflame.Decoder.Etw;

/// <summary>
/// A file is a row of buffers, each of one processor and session. This merges their events by time, and unpacks a
/// buffer only when its turn has come. Several files of one recording may simply follow each other.
/// </summary>
internal sealed class EtwBuffers
{
    public delegate void Handler(EtwEvent current, int processor);

    private sealed class Buffer(long offset, int storedBytes, int usedBytes, bool isPacked, int processor)
    {
        public long Offset => offset;
        public int StoredBytes => storedBytes;
        public int UsedBytes => usedBytes;
        public bool IsPacked => isPacked;
        public int Processor => processor;
        public byte[]? Events { get; set; }
        public int Position { get; set; }
    }

    public const int HeaderBytes = 72;
    private const int PackedFlag = 0x40;
    private readonly InputFile file;
    private readonly List<(Buffer Buffer, long FirstTicks)> buffers = [];

    public EtwBuffers(InputFile file, Action keepAlive)
    {
        this.file = file;
        Span<byte> head = stackalloc byte[HeaderBytes];
        Span<byte> start = stackalloc byte[EtwEvent.BytesUpToTime];
        for (int size; file.Length - UsableBytes >= HeaderBytes; UsableBytes += size, Count++)
        {
            file.Fill(UsableBytes, head);
            size = BinaryPrimitives.ReadInt32LittleEndian(head);
            int used = BinaryPrimitives.ReadInt32LittleEndian(head[48..]);
            bool isPacked = (head[52] & PackedFlag) != 0;
            // A file of fixed size ends in zeros.
            if (!head.ContainsAnyExcept((byte)0) || (size <= Limits.EtwBufferBytes && size > file.Length - UsableBytes))
            {
                IsTruncated = size > 0;
                return;
            }
            if (size is < HeaderBytes or > Limits.EtwBufferBytes || used < 0 || used > (isPacked ? Limits.EtwBufferBytes : size))
            {
                throw DecodeException.Damaged($"the buffer at byte {UsableBytes:N0} has an impossible size");
            }
            var buffer = new Buffer(UsableBytes + HeaderBytes, size - HeaderBytes, used - HeaderBytes, isPacked, head[40]);
            if (buffer.UsedBytes >= start.Length)
            {
                Load(buffer, start);
                buffers.Add((buffer, EtwEvent.TicksAt(start)));
            }
            keepAlive();
        }
        IsTruncated = UsableBytes < file.Length;
    }

    public long UsableBytes { get; }
    public long Count { get; }
    public bool IsTruncated { get; }

    public byte[] ReadFirst()
    {
        Buffer first = buffers.Count > 0 ? buffers[0].Buffer : throw file.Truncated();
        var events = new byte[first.UsedBytes];
        Load(first, events);
        return events;
    }

    public void Merge(Handler handle, Action<double> progress)
    {
        var queue = new PriorityQueue<Buffer, (long Ticks, long Offset)>(buffers.Select(each => (each.Buffer, (each.FirstTicks, each.Buffer.Offset))));
        (long openBytes, int opened) = (0, 0);
        while (queue.TryDequeue(out Buffer? buffer, out _))
        {
            if (buffer.Events is null)
            {
                Limits.Check(openBytes += buffer.UsedBytes, Limits.BufferBytes, "bytes in buffers that overlap in time");
                Load(buffer, (buffer.Events = ArrayPool<byte>.Shared.Rent(buffer.UsedBytes)).AsSpan(0, buffer.UsedBytes));
                progress((double)opened++ / buffers.Count);
            }
            if (Drain(buffer, queue.TryPeek(out _, out (long Ticks, long) next) ? next.Ticks : long.MaxValue, handle) is long ticks)
            {
                queue.Enqueue(buffer, (ticks, buffer.Offset));
                continue;
            }
            ArrayPool<byte>.Shared.Return(buffer.Events);
            buffer.Events = [];
            openBytes -= buffer.UsedBytes;
        }
    }

    /// <summary>Returns the time of the first event that is left, or null at the buffer's end.</summary>
    private static long? Drain(Buffer buffer, long untilTicks, Handler handle)
    {
        ReadOnlySpan<byte> events = buffer.Events.AsSpan(0, buffer.UsedBytes);
        while (events.Length - buffer.Position >= 8 && BinaryPrimitives.ReadUInt32LittleEndian(events[buffer.Position..]) != uint.MaxValue)
        {
            var current = new EtwEvent(events[buffer.Position..]);
            if (current.HasTime)
            {
                if (current.Ticks > untilTicks)
                {
                    return current.Ticks;
                }
                handle(current, buffer.Processor);
            }
            buffer.Position += (current.SizeBytes + 7) & ~7;
        }
        return null;
    }

    private void Load(Buffer buffer, Span<byte> events)
    {
        if (!buffer.IsPacked)
        {
            file.Fill(buffer.Offset, events);
            return;
        }
        // Packing never doubles the size.
        Lz77.Unpack(file.Read(buffer.Offset, Math.Min(buffer.StoredBytes, 2L * events.Length + 16)), events);
    }
}
