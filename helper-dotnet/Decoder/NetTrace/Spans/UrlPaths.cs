using System.Buffers;
using System.Text;

namespace Dotflame.Decoder.NetTrace.Spans;

/// <summary>Turns the path of one request into the name of all like it.</summary>
internal static class UrlPaths
{
    public const string Id = "{id}";
    private const int MostRouteValues = 32;
    private static readonly SearchValues<char> Digits = SearchValues.Create("0123456789");
    private static readonly SearchValues<char> NumberSigns = SearchValues.Create("0123456789-_.,:+");
    private static readonly SearchValues<char> HexSigns = SearchValues.Create("0123456789abcdefABCDEF-");

    public static ReadOnlySpan<char> WithoutQuery(ReadOnlySpan<char> path) => path.IndexOfAny('?', '#') is >= 0 and int end ? path[..end] : path;

    public static string GroupIds(ReadOnlySpan<char> path)
    {
        path = Trimmed(path);
        var grouped = new StringBuilder();
        foreach (Range range in path.Split('/'))
        {
            // What follows a semicolon is a parameter, such as a session's id.
            ReadOnlySpan<char> segment = path[range].IndexOf(';') is >= 0 and int end ? path[range][..end] : path[range];
            int dot = segment.LastIndexOf('.');
            int stem = dot > 0 && segment.Length - dot is > 1 and <= 5 && char.IsAsciiLetter(segment[dot + 1]) && !segment.Contains('@') && !segment.Contains("%40", StringComparison.Ordinal)
                ? dot : segment.Length;
            grouped.Append('/').Append(IsId(segment[..stem]) ? Id : segment[..stem]).Append(segment[stem..]);
        }
        return grouped.ToString();
    }

    /// <summary>
    /// No event has an endpoint's template, but routing gives the values that it took from the path, as "[id, 42],[name, x]".
    /// They come in the path's order, and are put back from its end, since a value more often follows a word that it equals.
    /// </summary>
    public static string Template(ReadOnlySpan<char> path, ReadOnlySpan<char> routeValues)
    {
        string whole = Trimmed(path).ToString();
        if (routeValues.Length < 2)
        {
            return "/" + whole;
        }
        List<string> segments = [.. whole.Split('/')];
        var inParts = new List<(string Name, string Value)>();
        int before = segments.Count;
        foreach (string pair in routeValues[1..^1].ToString().Split("],[", MostRouteValues).Reverse())
        {
            if (pair.Split(", ", 2) is not [string name, { Length: > 0 } given] || NamesAction(name, given))
            {
                continue;
            }
            string value = given.Trim('/');
            if (given.Contains('/') && ("/" + whole).EndsWith("/" + value, StringComparison.Ordinal) && before == segments.Count)
            {
                before -= value.Count('/') + 1;
                segments = [.. segments[..before], $"{{{name}}}"];
            }
            else if ((before > 0 ? segments.LastIndexOf(value, before - 1) : -1) is >= 0 and int at)
            {
                segments[before = at] = $"{{{name}}}";
            }
            else
            {
                inParts.Add((name, value));
            }
        }
        inParts.ForEach(part => PutBackInSegment(segments, part.Name, part.Value));
        return "/" + string.Join('/', segments);
    }

    /// <summary>MVC and Razor Pages choose the code to run by these values, so they tell routes apart.</summary>
    private static bool NamesAction(string name, string value) => name.ToLowerInvariant() is "controller" or "action" or "area" or "handler" || (name == "page" && value.StartsWith('/'));

    /// <summary>As in v{version} and {name}.{extension}. A value within a longer word or number is a default that the path does not hold.</summary>
    private static void PutBackInSegment(List<string> segments, string name, string value)
    {
        static bool Joins(char one, char other) => (char.IsLetter(one) && char.IsLetter(other)) || (char.IsDigit(one) && char.IsDigit(other)) || one == '{' || other == '}';
        for (int index = segments.Count - 1; index >= 0 && value.Length > 0; index--)
        {
            string segment = segments[index];
            int at = segment.LastIndexOf(value, StringComparison.Ordinal);
            int end = at + value.Length;
            if (at >= 0 && !(at > 0 && Joins(segment[at - 1], value[0])) && !(end < segment.Length && Joins(value[^1], segment[end])))
            {
                segments[index] = $"{segment[..at]}{{{name}}}{segment[end..]}";
                return;
            }
        }
    }

    private static ReadOnlySpan<char> Trimmed(ReadOnlySpan<char> path) => path[..Math.Min(path.Length, Limits.SpanPathChars)].Trim('/');

    /// <summary>A number or date, a GUID or hash, an e-mail address, or a code with more digits than a word such as oauth2 or sha256 has.</summary>
    private static bool IsId(ReadOnlySpan<char> segment)
    {
        int digits = segment.CountAny(Digits);
        return (digits > 0 && !segment.ContainsAnyExcept(NumberSigns))
            || (segment.Length >= (digits > 0 ? 8 : 32) && !segment.ContainsAnyExcept(HexSigns))
            || segment.IndexOf('@') > 0 || segment.IndexOf("%40") > 0
            || (!segment.Contains('.') && !segment.Contains('%') && digits >= (segment.Length >= 20 ? 3 : 4));
    }
}
