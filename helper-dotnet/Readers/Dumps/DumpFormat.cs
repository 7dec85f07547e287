namespace Dotflame.Decoder.Dumps;

/// <summary>The little of a minidump and of a core file that ClrMD does not tell.</summary>
internal static class DumpFormat
{
    private const int ElfCore = 4, MachCore = 4, Memory64List = 9;

    public static bool Recognises(ReadOnlySpan<byte> head) => head.Length >= 64 && (head.StartsWith("MDMP"u8)
        || (head is [0x7F, (byte)'E', (byte)'L', (byte)'F', ..] && head[16] == ElfCore)
        || (head is [0xCF, 0xFA, 0xED, 0xFE, ..] && head[12] == MachCore));

    /// <summary>How long the file's tables say that it is. ClrMD takes what is missing for memory that was left out. 0 if they do not say.</summary>
    public static long StatedLength(InputFile file)
    {
        long Number(long offset, int bytes) => offset < 0 || offset > file.Length - bytes ? throw file.Truncated() : (long)new ByteReader(file.Read(offset, bytes)).Unsigned(bytes);
        long Sum(long first, long count, int step, Func<long, long> at, Func<long, long, long> add)
        {
            Limits.Check(count, Limits.DumpRanges, "ranges of memory");
            return Enumerable.Range(0, (int)Math.Max(0, count)).Select(index => at(first + (long)index * step)).Aggregate(0L, add);
        }
        return file.Read(0, 5) switch
        {
            [0x7F, .., 2] => Sum(Number(32, 8), Number(56, 4) & 0xFFFF, 56, header => Number(header + 8, 8) + Number(header + 32, 8), Math.Max),
            [(byte)'M', ..] => Sum(Number(12, 4), Number(8, 4), 12, entry => Number(entry + 8, 4) is long stream && Number(entry, 4) == Memory64List
                ? Number(stream + 8, 8) + Sum(stream + 16, Number(stream, 8), 16, range => Number(range + 8, 8), (a, b) => a + b)
                : stream + Number(entry + 4, 4), Math.Max),
            _ => 0,
        };
    }
}
