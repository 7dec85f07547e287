using System.Runtime.InteropServices;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Dumps;

/// <summary>The resident size, which no dump holds. It follows the last segment of ours, where other tools do not look.</summary>
internal static class DumpTrailer
{
    private const int PartsBytes = 6 * sizeof(long);

    private static ReadOnlySpan<byte> Mark => "dotflame-resident-1"u8;

    public static byte[] Of(ResidentParts parts) =>
        [.. MemoryMarshal.AsBytes<long>([parts.Heap, parts.Code, parts.Stacks, parts.Files, parts.Native, parts.HeapCommitted]), .. Mark];

    public static ResidentParts? Read(InputFile file) =>
        file.Length - PartsBytes - Mark.Length is > 0 and long start && file.Read(start, file.Length - start) is byte[] end && end.AsSpan().EndsWith(Mark) ? ResidentParts.Read(end) : null;
}
