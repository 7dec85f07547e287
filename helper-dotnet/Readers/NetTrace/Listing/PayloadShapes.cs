using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.NetTrace.Listing;

/// <summary>
/// Most payloads differ only in their numbers and ids. Those with the same text apart from hexadecimal digits share a
/// shape, so a search for a word can rule them out together.
/// </summary>
internal sealed class PayloadShapes
{
    private const int None = -1;
    private const int MostShapes = 1 << 14;
    private const int MostBytes = 4096;
    private readonly Dictionary<string, int> numbers = [];
    private readonly char[] letters = new char[MostBytes];

    public List<int> OfPayload { get; } = [];

    /// <summary>The first payload of each shape.</summary>
    public List<int> Examples { get; } = [];

    public void Add(ReadOnlySpan<byte> payload) => OfPayload.Add(payload.Length <= MostBytes ? NumberOf(payload) : None);

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private int NumberOf(ReadOnlySpan<byte> payload)
    {
        int length = 0;
        foreach (byte each in payload)
        {
            letters[length] = (char)each;
            length += char.IsAsciiHexDigit((char)each) ? 0 : 1;
        }
        var bySpan = numbers.GetAlternateLookup<ReadOnlySpan<char>>();
        if (bySpan.TryGetValue(letters.AsSpan(0, length), out int number))
        {
            return number;
        }
        if (numbers.Count == MostShapes)
        {
            return None;
        }
        Examples.Add(OfPayload.Count);
        return bySpan[letters.AsSpan(0, length)] = Examples.Count - 1;
    }
}
