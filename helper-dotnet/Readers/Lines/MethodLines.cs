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
    /// and if possible in one that does what the frame was seen to do: call that method, or make that array.
    /// </summary>
    public static LinePoint[] Likely(this LinePoint[] merged, string? seen)
    {
        bool IsSeen(string action) => action == seen || (action == ModuleCode.AnyArray && seen!.EndsWith(action, StringComparison.Ordinal));
        LinePoint[] doers = seen is null ? [] : Array.FindAll(merged, point => point.Actions?.Any(IsSeen) == true);
        LinePoint[] callers = Array.FindAll(merged, point => point.Actions?.Any(action => action.EndsWith(ModuleCode.Call, StringComparison.Ordinal)) != false);
        return doers.Length > 0 ? doers : callers.Length > 0 ? callers : [.. merged.Take(1)];
    }
}
