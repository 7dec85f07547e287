using System.Runtime.InteropServices;
using System.Text;

namespace Dotflame.Decoder.Capture.Unwinding;

/// <summary>A precompiled assembly on any system, or a native library on Windows.</summary>
internal sealed class PeImage : Image
{
    private readonly record struct Table(uint Address, uint Bytes);

    private const int SizeOffset = 80;
    private const int TablesOffset = 136;
    private readonly AddressSpace memory;
    private readonly RuntimeFunction[] functions;
    private readonly List<(ulong, ulong, string)> exported;

    private PeImage(AddressSpace memory, ulong start, ulong header, string path) : base(start, path)
    {
        Table TableAt(uint index) => memory.Read<Table>(header + TablesOffset + 8 * index);
        this.memory = memory;
        (Table exports, Table unwinding, Table runtime) = (TableAt(0), TableAt(3), TableAt(14));
        IsManaged = runtime.Bytes > 0;
        functions = Registers.IsArm ? [] : MemoryMarshal.Cast<byte, RuntimeFunction>(memory.Bytes(start + unwinding.Address, unwinding.Bytes)).ToArray();
        // Read now, since the memory goes with the process.
        exported = IsManaged || exports.Bytes == 0 ? [] : ReadExports(exports);
    }

    public override bool IsManaged { get; }

    /// <summary>Null unless an image begins at <paramref name="start"/> and holds the address.</summary>
    public static PeImage? At(AddressSpace memory, ulong start, ulong address, string path)
    {
        const int HeaderOffset = 0x3C;
        ulong header = start + memory.Read<uint>(start + HeaderOffset);
        return memory.Read<ushort>(start) == 0x5A4D && memory.Read<uint>(header) == 0x4550 && address - start < memory.Read<uint>(header + SizeOffset)
            ? new PeImage(memory, start, header, path)
            : null;
    }

    public override FrameRule? RuleAt(ulong address, bool isInCall) =>
        Registers.IsArm ? ManagedCode.RuleOnArm(memory, address, isInCall)
        : RuntimeFunction.Find(functions, address - Start) is RuntimeFunction function ? UnwindInfo.RuleAt(memory, Start, function, address, isInCall)
        : null;

    public override IEnumerable<(ulong Start, ulong Bytes, string Name)> ReadSymbols() => exported;

    /// <summary>An export has no size. The unwind data gives it, and a function without any is a small leaf.</summary>
    private List<(ulong, ulong, string)> ReadExports(Table table)
    {
        byte[] bytes = memory.Bytes(Start + table.Address, table.Bytes);
        ByteReader At(long address) => new(address - table.Address is >= 0 and long offset && offset < bytes.Length ? bytes.AsSpan((int)offset) : []);
        ByteReader directory = At(table.Address + 24);
        (uint count, uint addresses, uint names, uint ordinals) = (directory.U32(), directory.U32(), directory.U32(), directory.U32());
        List<(ulong, ulong, string)> symbols = [];
        for (long index = 0; index < count; index++)
        {
            uint begin = At(addresses + 4 * At(ordinals + 2 * index).U16()).U32();
            ByteReader name = At(At(names + 4 * index).U32());
            ReadOnlySpan<byte> text = name.Bytes(name.Remaining);
            const uint LeafBytes = 32;
            RuntimeFunction function = RuntimeFunction.Find(functions, begin) ?? new(begin, begin + LeafBytes, 0);
            if (function.Begin == begin && text.IndexOf((byte)0) is > 0 and int length)
            {
                symbols.Add((Start + begin, function.End - begin, Encoding.UTF8.GetString(text[..length])));
            }
        }
        return symbols;
    }
}
