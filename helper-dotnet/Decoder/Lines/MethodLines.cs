namespace Dotflame.Decoder.Lines;

/// <summary>The checksum is `sha256:HEX` or `sha1:HEX`. It and the Source Link address are empty where the PDB has none.</summary>
internal sealed record SourceFile(string Path, string Checksum, string Url);

/// <summary>The code from this IL offset up to the next point. It has no file where the compiler wrote it for no one line.</summary>
internal sealed record LinePoint(int Offset, SourceFile? File, int Line, int EndLine);

/// <summary>What a snapshot says of a module. Its paths are those of the machines that ran and built it.</summary>
internal sealed record ModuleIdentity(string Name, string Path, Guid PdbId, string PdbPath);

internal static class MethodLines
{
    /// <summary>The point that covers an IL offset, if it has a line.</summary>
    public static LinePoint? At(this LinePoint[] points, int offset) =>
        Array.FindLast(points, point => point.Offset <= offset) is { File: not null } found ? found : null;
}
