namespace Dotflame.Decoder.NetTrace.Containers;

/// <summary>One version's way of storing events. Containers know no event's meaning; they feed an <see cref="EventSink"/>.</summary>
internal abstract class TraceContainer
{
    public abstract TraceHeader Header { get; }

    /// <summary>The end of the last whole block, or of the end mark.</summary>
    public long Position { get; protected set; }
    public bool ReachedEndMark { get; protected set; }
    public long UnknownBlockBytes { get; protected set; }

    public static ReadOnlySpan<byte> SerializerMagic => "\u0014\0\0\0!FastSerialization.1"u8;

    public static bool Recognises(ReadOnlySpan<byte> head) => head.StartsWith("Nettrace"u8) || head.StartsWith(SerializerMagic);

    public static TraceContainer Open(InputFile file) => file.Read(0, 12) switch
    {
        [not (byte)'N', ..] => new NetPerfContainer(file),
        [.., 0, 0, 0, 0] => new Version6Container(file),
        _ => new Version4Container(file),
    };

    /// <summary>False at the end mark, or where the file stops before the block does.</summary>
    public abstract bool ReadBlock(EventSink sink);

    protected static DecodeException UnknownVersion(uint version) => new(
        $"This trace has format version {version} and only versions 3 to 6 can be read; record it with dotnet-trace collect, or update dotflame.");
}
