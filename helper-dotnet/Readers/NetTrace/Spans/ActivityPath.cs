using System.Buffers.Binary;

namespace Dotflame.Decoder.NetTrace.Spans;

/// <summary>
/// An activity id of EventSource: a list of numbers in 24 nibbles, which begins with the list of its parent, and a
/// checksum that is mixed with the process's id. The default stands for no id, and for a GUID of any other kind.
/// </summary>
internal readonly record struct ActivityPath(ulong Head, uint Tail, uint Process)
{
    private const int Nibbles = 24;
    private const uint ChecksumSeed = 0x599D99AD;
    private const uint LargestProcessId = 1 << 24;
    private const int OverflowMark = 0xB;
    private const int OneByteFollows = 0xC;

    public bool IsEmpty => Head == 0;

    public static ActivityPath Of(Guid id)
    {
        Span<byte> bytes = stackalloc byte[16];
        id.TryWriteBytes(bytes);
        uint sum = ChecksumSeed;
        for (int at = 0; at < 12; at += 4)
        {
            sum += BinaryPrimitives.ReadUInt32LittleEndian(bytes[at..]);
        }
        uint process = sum ^ BinaryPrimitives.ReadUInt32LittleEndian(bytes[12..]);
        return process > LargestProcessId ? default : new(BinaryPrimitives.ReadUInt64BigEndian(bytes), BinaryPrimitives.ReadUInt32BigEndian(bytes[8..]), process);
    }

    /// <summary>
    /// .NET 10 writes a number from 11 to 255 that starts at a byte's edge as its mark alone, so siblings share one id.
    /// Only such a runtime ends an id in that mark.
    /// </summary>
    public bool EndsInLostNumber => Walk(losesNumbers: false).Last is int last && IsBareMark(last) && last + 3 < Nibbles && Nibble(last + 2) + Nibble(last + 3) == 0;

    /// <summary>Whether it or an ancestor is shared, on a runtime that loses numbers.</summary>
    public bool HasLostNumber => Walk(losesNumbers: true).HasLost;

    /// <summary>The list without its last number.</summary>
    public ActivityPath Parent(bool losesNumbers)
    {
        int last = Walk(losesNumbers).Last;
        return last <= 16
            ? new(last == 0 ? 0 : Head & (ulong.MaxValue << (64 - 4 * last)), 0, Process)
            : new(Head, Tail & (uint.MaxValue << (96 - 4 * last)), Process);
    }

    public override int GetHashCode() => (int)((((Head ^ Head >> 29) * 0x9E3779B97F4A7C15 + Tail + ((ulong)Process << 32)) * 0xBF58476D1CE4E5B9) >> 32);

    /// <summary>Finds the nibble at which the last number starts.</summary>
    private (int Last, bool HasLost) Walk(bool losesNumbers)
    {
        (int last, bool hasLost) = (0, false);
        for (int at = 0; at < Nibbles;)
        {
            // Some runtimes leave a zero byte after a number, so a zero does not end the list.
            if (Nibble(at) == 0)
            {
                at++;
                continue;
            }
            last = at;
            at += Nibble(at) == OverflowMark && at + 1 < Nibbles ? 1 : 0;
            int code = Nibble(at);
            bool isLost = losesNumbers && IsBareMark(at);
            hasLost |= isLost;
            at = isLost ? at + 2 : code < OneByteFollows ? at + 1 : (at | 1) + 1 + 2 * (code - OneByteFollows + 1);
        }
        return (last, hasLost);
    }

    private bool IsBareMark(int at) => at % 2 == 0 && Nibble(at) == OneByteFollows && Nibble(at + 1) == 0;

    private int Nibble(int at) => (int)(at < 16 ? Head >> (60 - 4 * at) : Tail >> (92 - 4 * at)) & 0xF;
}
