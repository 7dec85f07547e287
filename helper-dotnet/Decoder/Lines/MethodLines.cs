namespace Dotflame.Decoder.Lines;

/// <summary>The checksum is `sha256:HEX` or `sha1:HEX`. It and the Source Link address are empty where the PDB has none.</summary>
internal sealed record SourceFile(string Path, string Checksum, string Url);

/// <summary>The code from this IL offset up to the next point. It has no file where the compiler wrote it for no one line.</summary>
internal sealed record LinePoint(int Offset, SourceFile? File, int Line, int EndLine)
{
    /// <summary>What its IL does, in the words of <see cref="ModuleCode"/>. Null where the module was not at hand.</summary>
    public string[]? Actions { get; init; }
}

/// <summary>What a snapshot says of a module. Its paths are those of the machines that ran and built it.</summary>
internal sealed record ModuleIdentity(string Name, string Path, Guid PdbId, string PdbPath);

internal static class MethodLines
{
    /// <summary>The points that cover a range of IL offsets. None for a negative start.</summary>
    public static LinePoint[] Within(this LinePoint[] points, (int Start, int End) range) =>
        Array.FindLastIndex(points, point => point.Offset <= range.Start) is >= 0 and int first
            ? [.. points.Skip(first).TakeWhile(point => point.Offset < range.End)]
            : [];

    /// <summary>
    /// Optimised code can have one entry in its map for several statements. A frame is then in one that calls something,
    /// or in one that makes the array that it was seen to allocate.
    /// </summary>
    public static LinePoint[] Likely(this LinePoint[] merged, string? allocatedType)
    {
        string? array = ModuleCode.ActionOfArray(allocatedType);
        LinePoint[] makers = array is null ? [] : Array.FindAll(merged, point => point.Actions?.Any(action => action == array || action == ModuleCode.AnyArray) == true);
        LinePoint[] callers = Array.FindAll(merged, point => point.Actions?.Contains(ModuleCode.Call) != false);
        return makers.Length > 0 ? makers : callers.Length > 0 ? callers : [.. merged.Take(1)];
    }
}
