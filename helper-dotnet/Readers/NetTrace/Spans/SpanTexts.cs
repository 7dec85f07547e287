using System.Runtime.InteropServices;
using System.Text;

namespace Dotflame.Decoder.NetTrace.Spans;

/// <summary>The names that events hold, each once, and the paths of requests.</summary>
internal sealed class SpanTexts
{
    private const int MostRememberedChars = 1 << 24;
    private readonly List<string> texts = [];
    private readonly Dictionary<string, int> indexes = [];
    private readonly Dictionary<string, int> statements = [];
    private readonly List<byte> pathBytes = [];
    private readonly List<int> pathEnds = [0];
    private int rememberedChars;

    public string this[int index] => texts[index];

    /// <summary>A name that is too long keeps both ends: statements that begin alike differ in their conditions.</summary>
    public int Add(ReadOnlySpan<char> text)
    {
        if (text.Length > Limits.SpanNameChars)
        {
            text = $"{text[..(Limits.SpanNameChars / 2)]}…{text[^(Limits.SpanNameChars / 2 - 1)..]}";
        }
        if (!indexes.GetAlternateLookup<ReadOnlySpan<char>>().TryGetValue(text, out int index))
        {
            // The round trip replaces half a surrogate pair, which JSON cannot hold.
            texts.Add(Encoding.UTF8.GetString(Encoding.UTF8.GetBytes(text.ToArray())));
            indexes[text.SequenceEqual(texts[^1]) ? texts[^1] : text.ToString()] = index = texts.Count - 1;
        }
        return index;
    }

    public int AddStatement(ReadOnlySpan<char> sql)
    {
        if (sql.IsEmpty)
        {
            return SpanEvent.NoText;
        }
        if (!statements.GetAlternateLookup<ReadOnlySpan<char>>().TryGetValue(sql, out int index))
        {
            if ((rememberedChars += sql.Length) > MostRememberedChars)
            {
                statements.Clear();
                rememberedChars = 0;
            }
            string whole = sql.ToString();
            string masked = SqlText.Mask(whole);
            statements[whole] = index = masked.Length == 0 ? SpanEvent.NoText : Add(masked);
        }
        return index;
    }

    /// <summary>Never 0, which stands for no path.</summary>
    public int AddPath(ReadOnlySpan<char> path)
    {
        Span<byte> bytes = stackalloc byte[3 * Limits.SpanPathChars];
        pathBytes.AddRange(bytes[..Encoding.UTF8.GetBytes(path[..Math.Min(path.Length, Limits.SpanPathChars)], bytes)]);
        pathEnds.Add(pathBytes.Count);
        return pathEnds.Count - 1;
    }

    public int PathByteCount => pathBytes.Count;

    public ReadOnlySpan<byte> Path(int index) => index == 0 ? [] : CollectionsMarshal.AsSpan(pathBytes)[pathEnds[index - 1]..pathEnds[index]];
}
