using System.Buffers.Binary;

namespace Dotflame.Decoder.Etw;

/// <summary>One event in a buffer. Its third byte says which header it has, and how wide its pointers are.</summary>
internal readonly ref struct EtwEvent
{
    public const int BytesUpToTime = 24;
    private const int ExtendedFlag = 1;
    private readonly ReadOnlySpan<byte> bytes;

    /// <summary>The bytes begin with the event, and may go on after it.</summary>
    public EtwEvent(ReadOnlySpan<byte> rest)
    {
        bytes = rest;
        bytes = rest.Length >= 16 && U16(IsKernel ? 4 : 0) is ushort size && size >= HeaderBytes && size <= rest.Length
            ? rest[..size]
            : throw DecodeException.Damaged("an event's size does not fit its buffer");
    }

    public int SizeBytes => bytes.Length;
    public bool IsKernel => bytes[2] is (>= 1 and <= 4) or 0x10 or 0x11;

    /// <summary>It names a provider and an id, as all of the CLR's do.</summary>
    public bool HasProvider => bytes[2] is 0x12 or 0x13;
    public bool HasTime => IsKernel || HasProvider;
    public int PointerBytes => bytes[2] is 1 or 3 or 0x10 or 0x12 ? 4 : 8;
    public long Ticks => TicksAt(bytes);

    /// <summary>Of a kernel's event.</summary>
    public Hook Hook => (Hook)U16(6);
    public int Version => bytes[0];

    public uint ThreadId => BinaryPrimitives.ReadUInt32LittleEndian(bytes[8..]);
    public uint ProcessId => BinaryPrimitives.ReadUInt32LittleEndian(bytes[12..]);
    public Guid Provider => new(bytes.Slice(24, 16));
    public uint Id => U16(40);

    /// <summary>A kernel's event may have a sampled address and up to seven processor counters before its payload.</summary>
    private int HeaderBytes => bytes[2] switch { 1 or 2 => 32, 3 or 4 => 24, 0x10 or 0x11 => 16, 0x12 or 0x13 => 80, _ => 8 }
        + (IsKernel ? 8 * ((bytes[1] & 7) + (bytes[1] >> 7)) : 0);

    public ReadOnlySpan<byte> Payload => bytes[HeaderBytes..];

    public static long TicksAt(ReadOnlySpan<byte> start) => BinaryPrimitives.ReadInt64LittleEndian(start[(start[2] is 0x10 or 0x11 ? 8 : 16)..]);

    /// <summary>The payload of a provider's event, which comes after its extended items. One of those may be its stack.</summary>
    public ReadOnlySpan<byte> Split(out ReadOnlySpan<byte> stack, out int stackPointerBytes)
    {
        const int Stack32 = 5, Stack64 = 6, MatchIdBytes = 8;
        var reader = new ByteReader(Payload);
        stack = default;
        stackPointerBytes = 8;
        for (bool hasItem = (U16(4) & ExtendedFlag) != 0; hasItem;)
        {
            (int size, int type, int link, int dataBytes) = (reader.U16(), reader.U16(), reader.U16(), reader.U16());
            var data = new ByteReader(reader.Bytes(size - 8));
            if (type is Stack32 or Stack64)
            {
                data.Skip(MatchIdBytes);
                stack = data.Bytes(dataBytes - MatchIdBytes);
                stackPointerBytes = type == Stack32 ? 4 : 8;
            }
            hasItem = (link & 1) != 0;
        }
        return reader.Bytes(reader.Remaining);
    }

    private ushort U16(int offset) => BinaryPrimitives.ReadUInt16LittleEndian(bytes[offset..]);
}

/// <summary>What a kernel's event is. A rundown lists what existed at the trace's start or end.</summary>
internal enum Hook
{
    Header = 0,
    ProcessStart = 0x0301,
    ProcessEnd = 0x0302,
    ProcessAtStart = 0x0303,
    ProcessAtEnd = 0x0304,
    ProcessImageLoad = 0x030A,
    ThreadStart = 0x0501,
    ThreadEnd = 0x0502,
    ThreadAtStart = 0x0503,
    ThreadAtEnd = 0x0504,
    ContextSwitch = 0x0524,
    CompactSwitches = 0x0525,
    ThreadName = 0x0548,
    Sample = 0x0F2E,
    IntervalSet = 0x0F48,
    SamplingStart = 0x0F49,
    SamplingEnd = 0x0F4A,
    ImageUnload = 0x1402,
    ImageAtStart = 0x1403,
    ImageAtEnd = 0x1404,
    ImageLoad = 0x140A,
    Stack = 0x1820,
    KeyDeleted = 0x1823,
    KeyAtEnd = 0x1824,
    KernelKey = 0x1825,
    UserKey = 0x1826,
}
