namespace Dotflame.Decoder.Heap;

/// <summary>
/// What the reader and the writer of a .gcdump share. The layout is that of GCHeapDump, MemoryGraph and Graph in dotnet/diagnostics,
/// and docs/reference.md has what we append.
/// </summary>
internal static class GcDumpFormat
{
    public const byte NullTag = 1;
    public const byte ReferenceTag = 2;
    public const byte BeginTag = 4;
    public const byte EndTag = 6;
    public const byte ByteTag = 8;
    public const byte RegionTag = 12;
    public const byte StringTag = 13;

    public const int Version = 10;
    public const string DumpType = "GCHeapDump";
    public const string GraphType = "Graphs.MemoryGraph";

    /// <summary>The first type, which a node has when only a reference to it was seen.</summary>
    public const string Undefined = "UNDEFINED";
    public const string OwnTool = "dotflame";

    public static ReadOnlySpan<byte> Magic => NetTrace.Containers.TraceContainer.SerializerMagic;
}
