using System.Buffers.Binary;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Dotflame.Decoder.Input;

/// <summary>Little-endian fields from a span. Running off its end is a <see cref="DecodeException"/>.</summary>
internal ref struct ByteReader(ReadOnlySpan<byte> bytes)
{
    private ReadOnlySpan<byte> rest = bytes;

    public readonly int Remaining => rest.Length;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public ReadOnlySpan<byte> Bytes(long count)
    {
        if ((ulong)count > (ulong)rest.Length)
        {
            ThrowOverrun();
        }
        ReadOnlySpan<byte> taken = rest[..(int)count];
        rest = rest[(int)count..];
        return taken;
    }

    public void Skip(long count) => Bytes(count);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public byte U8() => Bytes(1)[0];

    public ushort U16() => BinaryPrimitives.ReadUInt16LittleEndian(Bytes(2));

    public uint U32() => BinaryPrimitives.ReadUInt32LittleEndian(Bytes(4));

    public ulong U64() => BinaryPrimitives.ReadUInt64LittleEndian(Bytes(8));

    /// <summary>An integer of 1 to 8 bytes.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public ulong Unsigned(int width)
    {
        ulong value = 0;
        ReadOnlySpan<byte> field = Bytes(width);
        for (int i = 0; i < field.Length; i++)
        {
            value |= (ulong)field[i] << (8 * i);
        }
        return value;
    }

    /// <summary>An unsigned LEB128 integer: seven bits per byte, lowest first.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public ulong VarInt()
    {
        ulong value = 0;
        for (int shift = 0; shift < 64; shift += 7)
        {
            byte next = U8();
            value |= (ulong)(next & 0x7F) << shift;
            if (next < 0x80)
            {
                return value;
            }
        }
        throw DecodeException.Damaged("a number is longer than 64 bits");
    }

    public long SignedVarInt()
    {
        int before = rest.Length;
        ulong value = VarInt();
        int unused = Math.Max(0, 64 - 7 * (before - rest.Length));
        return (long)value << unused >> unused;
    }

    public string Utf8(ulong byteCount) => Encoding.UTF8.GetString(Bytes((long)byteCount));

    /// <summary>UTF-8 after an ECMA-335 compressed length.</summary>
    public string CountedUtf8()
    {
        int first = U8();
        int length = first < 0x80 ? first
            : first < 0xC0 ? (first & 0x3F) << 8 | U8()
            : (first & 0x1F) << 24 | U8() << 16 | U8() << 8 | U8();
        return Encoding.UTF8.GetString(Bytes(length));
    }

    /// <summary>UTF-16 up to a zero character.</summary>
    public string TerminatedUtf16() => Encoding.Unicode.GetString(TerminatedUtf16Bytes());

    public ReadOnlySpan<byte> TerminatedUtf16Bytes()
    {
        int chars = MemoryMarshal.Cast<byte, char>(rest).IndexOf('\0');
        ReadOnlySpan<byte> text = Bytes(chars * 2L);
        Skip(2);
        return text;
    }

    private static void ThrowOverrun() => throw DecodeException.Damaged("a record runs past its end");
}
