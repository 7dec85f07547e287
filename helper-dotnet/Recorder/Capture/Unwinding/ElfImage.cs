using System.Runtime.InteropServices;

namespace Dotflame.Decoder.Capture.Unwinding;

/// <summary>A native library on Linux. Its frames are read from memory, so its file may be gone or in a container.</summary>
internal sealed class ElfImage : Image
{
    private readonly record struct Segment(uint Type, uint Flags, ulong FileOffset, ulong Address, ulong Physical, ulong FileBytes, ulong Bytes, ulong Alignment);

    /// <summary>Both are relative to the index.</summary>
    private readonly record struct IndexEntry(int Function, int Frame) : IComparable<IndexEntry>
    {
        public int CompareTo(IndexEntry other) => Function.CompareTo(other.Function);
    }

    public const uint Magic = 0x464C457F;
    private const uint Loadable = 1, EntryOffset = 24, StartBytes = 64;
    private const uint FrameIndex = 0x6474E550;
    private readonly AddressSpace memory;
    private readonly ElfSymbols symbols;
    private readonly ulong bias;
    private readonly ulong indexAddress;
    private readonly ulong entryPoint;
    private readonly IndexEntry[] index = [];

    private ElfImage(AddressSpace memory, ulong start, string path, string root, ulong bias, Segment frames) : base(start, path)
    {
        (this.memory, this.bias, indexAddress) = (memory, bias, bias + frames.Address);
        symbols = new ElfSymbols(root, path);
        entryPoint = bias + memory.Read<ulong>(start + EntryOffset);
        // The version and the three encodings that every linker writes.
        if (frames.Type == FrameIndex && memory.Read<uint>(indexAddress) == 0x3B031B01)
        {
            index = MemoryMarshal.Cast<byte, IndexEntry>(memory.Bytes(indexAddress + 12, memory.Read<uint>(indexAddress + 8) * 8L)).ToArray();
        }
    }

    /// <summary>Null unless an image begins at <paramref name="start"/> and holds the address. Its file lies below <paramref name="root"/>.</summary>
    public static ElfImage? At(AddressSpace memory, ulong start, ulong address, string path, string root)
    {
        const int TableOffset = 32, CountOffset = 56, SegmentBytes = 56;
        if (memory.Read<uint>(start) != Magic)
        {
            return null;
        }
        Segment[] segments = MemoryMarshal.Cast<byte, Segment>(memory.Bytes(start + memory.Read<ulong>(start + TableOffset), memory.Read<ushort>(start + CountOffset) * SegmentBytes)).ToArray();
        Segment first = Array.Find(segments, each => each.Type == Loadable);
        ulong bias = start - (first.Address - first.FileOffset);
        return segments.Any(each => each.Type == Loadable && address - bias - each.Address < each.Bytes)
            ? new ElfImage(memory, start, path, root, bias, Array.Find(segments, each => each.Type == FrameIndex))
            : null;
    }

    public override FrameRule? RuleAt(ulong address, bool isInCall)
    {
        int found = index.AsSpan().BinarySearch(new IndexEntry((int)(address - indexAddress), 0));
        int entry = found < 0 ? ~found - 1 : found;
        if (entry < 0 || CallFrameInfo.Read(memory, indexAddress + (ulong)index[entry].Frame, address) is not (FrameRule rule, ulong functionStart))
        {
            // On Arm, the _start of .NET's hosts has no unwind data.
            return isInCall && address - entryPoint < StartBytes ? FrameRule.OfStart
                : Path.Contains("musl", StringComparison.Ordinal) ? MuslCode.RuleAt(memory, isInCall ? address + 1 : address, isInCall) : null;
        }
        return rule.BaseRegister == Registers.Fp && !Registers.IsArm ? rule with { LeastFrameBytes = X64Code.BytesBelowFramePointer(memory.Bytes(functionStart, 48)) } : rule;
    }

    public override IEnumerable<(ulong Start, ulong Bytes, string Name)> ReadSymbols() => symbols.Read().Select(symbol => symbol with { Start = symbol.Start + bias });
}
