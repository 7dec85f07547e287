using System.Text.RegularExpressions;

namespace Dotflame.Decoder.NetTrace.Spans;

/// <summary>Turns the path of one request into the name of all like it, and takes out of it what may be a secret.</summary>
internal static partial class UrlPaths
{
    public const string Id = "{id}";
    private const int MostRouteValues = 32;

    /// <summary>A longer number may be a one-time code.</summary>
    private const int MostHarmlessDigits = 5;

    public static ReadOnlySpan<char> WithoutQuery(ReadOnlySpan<char> path) => path.IndexOfAny('?', '#') is >= 0 and int end ? path[..end] : path;

    public static string GroupIds(ReadOnlySpan<char> path) => "/" + WithoutIds(Trimmed(path), mostDigits: 0);

    /// <summary>Takes a path or a whole address. Only words and short numbers are kept, and of an address its host.</summary>
    public static ReadOnlySpan<char> WithoutSecrets(ReadOnlySpan<char> address)
    {
        Match origin = address.StartsWith('/') ? Match.Empty : Origin().Match(address.ToString());
        return $"{origin.Groups[1]}{origin.Groups[2]}{WithoutIds(WithoutQuery(address[origin.Length..]), MostHarmlessDigits)}";
    }

    /// <summary>Of a path that has been routed, a segment that gave no value is the program's own text, whatever it looks like.</summary>
    public static string RoutedWithoutSecrets(ReadOnlySpan<char> path, string routeValues)
    {
        string[] values = [.. routeValues.Split("],[").Select(pair => pair.Split(", ", 2)[^1].TrimEnd(']')).Where(value => value.Length > 0)];
        return string.Join('/', path.ToString().Split('/').Select(segment => routeValues.Contains(segment) || values.Any(segment.Contains) ? WithoutIds(segment, MostHarmlessDigits) : segment));
    }

    /// <summary>Takes routing's "[id, 42],[name, x]". Each value ends up as it does in its path, so that <see cref="Template"/> finds it there.</summary>
    public static string ValuesWithoutSecrets(ReadOnlySpan<char> routeValues) => routeValues.Length < 2 ? "" : string.Join(',', routeValues[1..^1].ToString().Split("],[", MostRouteValues)
        .Select(pair => pair.Split(", ", 2)).Where(pair => pair.Length == 2 && IsWords(pair[0])).Select(pair => $"[{pair[0]}, {WithoutIds(pair[1], MostHarmlessDigits)}]"));

    /// <summary>An activity may be named after an address.</summary>
    public static ReadOnlySpan<char> NameWithoutSecrets(ReadOnlySpan<char> name) => !name.ContainsAny('/', '?') ? name
        : string.Join(' ', name[..(name.IndexOf('?') is > 0 and int end ? end : name.Length)].ToString().Split(' ')
            .Select(word => word.Contains('/') && !word.Contains('{') ? WithoutSecrets(word).ToString() : word));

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

    private static string WithoutIds(ReadOnlySpan<char> path, int mostDigits)
    {
        List<string> segments = [];
        foreach (Range range in path.Split('/'))
        {
            // What follows a semicolon is a parameter, such as a session's id.
            ReadOnlySpan<char> segment = path[range].IndexOf(';') is >= 0 and int end ? path[range][..end] : path[range];
            int dot = segment.LastIndexOf('.');
            int stem = dot > 0 && Extension().IsMatch(segment[dot..]) && !segment.ContainsAny('@', '%') ? dot : segment.Length;
            bool isKept = IsWords(segment[..stem]) || (stem <= mostDigits && !segment[..stem].ContainsAnyExceptInRange('0', '9'));
            segments.Add(isKept ? segment.ToString() : $"{Id}{segment[stem..]}");
        }
        return string.Join('/', segments);
    }

    /// <summary>A token made of letters alone shows by its many capitals or its few vowels.</summary>
    private static bool IsWords(ReadOnlySpan<char> text) => text.IsEmpty || (text.Length <= 100 && Words().IsMatch(text) && !Unspeakable().IsMatch(text)
        && (text.Length < 14 || (4 * Capital().Count(text) <= text.Length && 2 * Consonant().Count(text) <= 3 * text.Length / 2)));

    [GeneratedRegex("[A-Z]")]
    private static partial Regex Capital();

    [GeneratedRegex(@"[b-df-hj-np-tv-xz\d]", RegexOptions.IgnoreCase)]
    private static partial Regex Consonant();

    /// <summary>Words in camel case, an abbreviation, a short word with a number as in oauth2 and sha256, or a version.</summary>
    [GeneratedRegex(@"^[$._-]?((\p{Lu}{0,4}[\p{Ll}\p{Lo}]{1,20}(\p{Lu}{1,4}\p{Ll}{1,20}(?!\p{Ll})){0,6}\p{Lu}{0,4}(?<!\p{Lu}{5})(V\d\d?)?|\p{Lu}{1,4}|[a-zA-Z]{1,5}\d|[a-z]{1,3}\d{1,3}|[vV]\d{1,4}(\.\d\d?)?([a-z]{4,5}\d?)?)([._:-](?=.)|$)){1,8}$")]
    private static partial Regex Words();

    [GeneratedRegex(@"(?i:[b-df-hj-np-tv-xz]{7})|[b-df-hj-np-tv-xz]{6}|(\p{Lu}+\p{Ll}(?!\p{Ll})){3}|(\p{Lu}+\p{Ll}{1,2}(?!\p{Ll})){4}|^[a-fA-F]{10,}$|\d\D+\d\D+\d")]
    private static partial Regex Unspeakable();

    [GeneratedRegex(@"^\.[a-zA-Z]{1,4}\d?$")]
    private static partial Regex Extension();

    /// <summary>A user and a password may stand before the host.</summary>
    [GeneratedRegex(@"^(\w+://)(?:[^/?#]*@)?([^/?#]*)")]
    private static partial Regex Origin();
}
