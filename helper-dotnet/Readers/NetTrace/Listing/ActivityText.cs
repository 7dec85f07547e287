using System.Runtime.InteropServices;
using System.Text;

namespace Dotflame.Decoder.NetTrace.Listing;

/// <summary>EventSource packs a path of numbers into the first 12 bytes of an activity id, and a checksum into the rest.</summary>
internal static class ActivityText
{
    private const uint ChecksumSeed = 0x599D99AD;
    private const int PathNibbles = 24;
    private const int LargestImmediate = 10;
    private const int OverflowPrefix = 11;
    private const int OneByteFollows = 12;

    public static string? Of(Guid id, ulong processId)
    {
        if (id == Guid.Empty)
        {
            return null;
        }
        ReadOnlySpan<byte> bytes = MemoryMarshal.AsBytes(new ReadOnlySpan<Guid>(in id));
        ReadOnlySpan<uint> words = MemoryMarshal.Cast<byte, uint>(bytes);
        uint writer = (words[0] + words[1] + words[2] + ChecksumSeed) ^ words[3];
        return (writer == 0 || writer == processId ? PathOf(bytes) : null) ?? id.ToString();
    }

    private static string? PathOf(ReadOnlySpan<byte> bytes)
    {
        var path = new StringBuilder();
        for (int at = 0; at < PathNibbles;)
        {
            int code = Nibble(bytes, at++);
            if (code <= LargestImmediate)
            {
                // Some runtimes leave a zero byte after a number, so a zero does not end the path.
                path.Append(code == 0 ? "" : $"/{code}");
                continue;
            }
            path.Append(code == OverflowPrefix ? '$' : '/');
            code = code == OverflowPrefix ? Nibble(bytes, at++) : code;
            int width = code - OneByteFollows + 1;
            // Half a byte that is left over holds the number's highest bits.
            ulong high = at % 2 == 1 ? (ulong)Nibble(bytes, at++) : 0;
            if (width < 1 || at + 2 * width > PathNibbles)
            {
                return null;
            }
            path.Append(high << (8 * width) | new ByteReader(bytes[(at / 2)..]).Unsigned(width));
            at += 2 * width;
        }
        return path.Append('/').ToString();
    }

    private static int Nibble(ReadOnlySpan<byte> bytes, int at) => at % 2 == 0 ? bytes[at / 2] >> 4 : bytes[at / 2] & 0xF;
}
