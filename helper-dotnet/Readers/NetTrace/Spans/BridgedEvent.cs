using System.Runtime.InteropServices;

namespace Dotflame.Decoder.NetTrace.Spans;

/// <summary>The payload in which Microsoft-Diagnostics-DiagnosticSource passes on an event or an activity: two names, then pairs of strings.</summary>
internal readonly ref struct BridgedEvent
{
    public BridgedEvent(ReadOnlySpan<byte> payload)
    {
        var reader = new ByteReader(payload);
        Source = ReadText(ref reader);
        Name = ReadText(ref reader);
        Count = reader.U16();
        Pairs = reader;
    }

    public ReadOnlySpan<char> Source { get; }
    public ReadOnlySpan<char> Name { get; }
    public int Count { get; }
    public ByteReader Pairs { get; }

    /// <summary>Empty where the event has no such argument.</summary>
    public ReadOnlySpan<char> this[string key] => TryFind(key, out ReadOnlySpan<char> value) ? value : [];

    public bool TryFind(string key, out ReadOnlySpan<char> value)
    {
        ByteReader reader = Pairs;
        value = [];
        for (int left = Count; left > 0; left--)
        {
            bool isWanted = ReadText(ref reader).SequenceEqual(key);
            value = ReadText(ref reader);
            if (isWanted)
            {
                return true;
            }
        }
        return false;
    }

    public static ReadOnlySpan<char> ReadText(scoped ref ByteReader reader) => MemoryMarshal.Cast<byte, char>(reader.TerminatedUtf16Bytes());
}
