using System.Globalization;

namespace Dotflame.Decoder.Capture.Memory;

internal enum MappingKind
{
    /// <summary>Addresses without a file that nothing may touch yet.</summary>
    Reserved,
    Anonymous,
    MainStack,
    Code,
    Other,
}

/// <summary>A line of /proc/PID/maps, without its path.</summary>
internal readonly record struct Mapping(ulong Start, ulong End, MappingKind Kind)
{
    public ulong Bytes => End - Start;

    public static List<Mapping> Parse(string maps)
    {
        var mappings = new List<Mapping>();
        Span<Range> fields = stackalloc Range[6];
        foreach (ReadOnlySpan<char> line in maps.AsSpan().EnumerateLines())
        {
            if (line.Split(fields, ' ', StringSplitOptions.RemoveEmptyEntries | StringSplitOptions.TrimEntries) is >= 5 and int count && line.IndexOf('-') is > 0 and int dash)
            {
                ulong start = Hex(line[..dash]);
                // A mapping that grows while the file is read is listed again.
                while (mappings is [.., Mapping earlier] && earlier.End > start)
                {
                    mappings.RemoveAt(mappings.Count - 1);
                }
                mappings.Add(new Mapping(start, Hex(line[fields[0]][(dash + 1)..]), KindOf(line[fields[1]], count == 6 ? line[fields[5]] : "")));
            }
        }
        return mappings;
    }

    private static ulong Hex(ReadOnlySpan<char> digits) => ulong.Parse(digits, NumberStyles.HexNumber);

    private static MappingKind KindOf(ReadOnlySpan<char> rights, ReadOnlySpan<char> path) => rights switch
    {
        "---p" when path.IsEmpty => MappingKind.Reserved,
        "rw-p" when path.IsEmpty || path is "[heap]" || path.StartsWith("[anon:") => MappingKind.Anonymous,
        _ when path is "[stack]" => MappingKind.MainStack,
        // The runtime keeps its stubs and its data about types beside the JIT's code.
        ['r', _, char runs, _] when runs == 'x' || path.StartsWith("/memfd:doublemapper") => MappingKind.Code,
        _ => MappingKind.Other,
    };
}
