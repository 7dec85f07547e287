namespace Dotflame.Decoder.Etw;

/// <summary>Unpacks the plain LZ77 of [MS-XCA], with which Windows compresses a trace's buffers.</summary>
internal static class Lz77
{
    /// <summary>Stops when the output is full, so a short one reads only the start.</summary>
    public static void Unpack(ReadOnlySpan<byte> packed, Span<byte> output)
    {
        var input = new ByteReader(packed);
        (uint flags, int flagCount, int spareNibble) = (0, 0, -1);
        for (int written = 0; written < output.Length;)
        {
            if (flagCount == 0)
            {
                (flags, flagCount) = (input.U32(), 32);
            }
            if ((flags >> --flagCount & 1) == 0)
            {
                output[written++] = input.U8();
                continue;
            }
            int match = input.U16();
            int distance = (match >> 3) + 1;
            long length = 3 + ((match & 7) < 7 ? match & 7 : ReadLongLength(ref input, ref spareNibble));
            if (distance > written)
            {
                throw DecodeException.Damaged("a compressed buffer refers to bytes before its start");
            }
            for (int end = (int)Math.Min(written + length, output.Length); written < end; written++)
            {
                output[written] = output[written - distance];
            }
        }
    }

    /// <summary>Two lengths share one byte, and each field that is full is followed by a wider one.</summary>
    private static long ReadLongLength(ref ByteReader input, ref int spareNibble)
    {
        int nibble = spareNibble;
        spareNibble = -1;
        if (nibble < 0)
        {
            (spareNibble, nibble) = Math.DivRem((int)input.U8(), 16);
        }
        if (nibble < 15)
        {
            return 7 + nibble;
        }
        if (input.U8() is < 255 and byte more)
        {
            return 22 + more;
        }
        return input.U16() is > 0 and ushort whole ? whole : input.U32();
    }
}
