using System.Text;
using System.Text.RegularExpressions;

namespace Dotflame.Decoder.NetTrace.Spans;

/// <summary>Takes the values out of a statement. The dialect is unknown, so where dialects disagree, more is hidden.</summary>
internal static partial class SqlText
{
    private const char Masked = '?';

    /// <summary>Literals become ?, a list after IN becomes one ?, comments go and whitespace is collapsed. Masking twice changes nothing.</summary>
    public static string Mask(string sql)
    {
        var masked = new StringBuilder(sql.Length);
        for (ReadOnlySpan<char> rest = sql; !rest.IsEmpty;)
        {
            int length;
            if ((length = BlankLength(rest)) > 0)
            {
                if (masked.Length > 0 && masked[^1] != ' ')
                {
                    masked.Append(' ');
                }
            }
            else if ((length = EscapeClauseLength(rest, masked)) > 0 || (length = LiteralLength(rest)) > 0)
            {
                masked.Append(Masked);
            }
            else
            {
                length = TokenLength(rest);
                masked.Append(rest[..length]);
            }
            rest = rest[length..];
        }
        return RepeatedRows().Replace(InList().Replace(masked.ToString().TrimEnd(), "$1 (?)"), "$1");
    }

    /// <summary>Parameters count too: EF Core and Dapper write one for each item.</summary>
    [GeneratedRegex(@"\b(IN) ?\( ?(?>-?\?|[@$:]\w+)(?> ?, ?(?>-?\?|[@$:]\w+))* ?\)", RegexOptions.IgnoreCase)]
    private static partial Regex InList();

    [GeneratedRegex(@"(\((?>[-?, ]+)\))(?> ?, ?\1)+")]
    private static partial Regex RepeatedRows();

    private static bool IsInWord(char letter) => char.IsLetterOrDigit(letter) || letter is '_' or '$';

    private static int WordEnd(ReadOnlySpan<char> text, int from)
    {
        while (from < text.Length && IsInWord(text[from]))
        {
            from++;
        }
        return from;
    }

    /// <summary>Whitespace or a comment. MySQL's # counts only before a space, since #name is a table in SQL Server.</summary>
    private static int BlankLength(ReadOnlySpan<char> text) => text switch
    {
        ['-', '-', ..] or ['#', ' ', ..] => text.IndexOf('\n') is >= 0 and int end ? end : text.Length,
        ['/', '*', ..] => BlockCommentLength(text),
        _ => char.IsWhiteSpace(text[0]) ? 1 : 0,
    };

    private static int BlockCommentLength(ReadOnlySpan<char> text)
    {
        for (int at = 0, depth = 0; at + 1 < text.Length; at++)
        {
            if (text[at..] is ['/', '*', ..] or ['*', '/', ..])
            {
                depth += text[at++] == '/' ? 1 : -1;
                if (depth == 0)
                {
                    return at + 1;
                }
            }
        }
        return text.Length;
    }

    /// <summary>EF Core writes LIKE ... ESCAPE '\' for the dialects in which that is a whole string.</summary>
    private static int EscapeClauseLength(ReadOnlySpan<char> text, StringBuilder before)
    {
        const string Keyword = "ESCAPE ";
        int length = text.StartsWith(@"'\'") ? 3 : text.StartsWith(@"N'\'") ? 4 : 0;
        return length > 0 && text[length..] is not ['\'', ..] && before.Length >= Keyword.Length
            && before.ToString(before.Length - Keyword.Length, Keyword.Length).Equals(Keyword, StringComparison.OrdinalIgnoreCase) ? length : 0;
    }

    private static int LiteralLength(ReadOnlySpan<char> text) => text switch
    {
        ['\'', ..] => StringEnd(text, 1, hasEscapes: false),
        ['E' or 'e', '\'', ..] => StringEnd(text, 2, hasEscapes: true),
        ['N' or 'n' or 'X' or 'x' or 'B' or 'b', '\'', ..] => StringEnd(text, 2, hasEscapes: false),
        ['U' or 'u', '&', '\'', ..] => StringEnd(text, 3, hasEscapes: false),
        ['Q' or 'q', '\'', _, ..] => OracleStringEnd(text, 2),
        ['N' or 'n', 'Q' or 'q', '\'', _, ..] => OracleStringEnd(text, 3),
        [>= '0' and <= '9', ..] or ['.', >= '0' and <= '9', ..] => NumberEnd(text),
        ['$', ..] => DollarLiteralLength(text),
        _ => 0,
    };

    /// <summary>In a plain string, \' is a quote to MySQL and the end to the others. No reading is safe after it, so the rest is hidden.</summary>
    private static int StringEnd(ReadOnlySpan<char> text, int from, bool hasEscapes)
    {
        for (int at = from; at < text.Length; at++)
        {
            ReadOnlySpan<char> rest = text[at..];
            if (rest is ['\\', '\'', ..] && !hasEscapes)
            {
                return text.Length;
            }
            if (rest is ['\\', ..] or ['\'', '\'', ..])
            {
                at++;
            }
            else if (rest[0] == '\'')
            {
                return at + 1;
            }
        }
        return text.Length;
    }

    private static int OracleStringEnd(ReadOnlySpan<char> text, int opening)
    {
        char closing = text[opening] switch { '[' => ']', '(' => ')', '{' => '}', '<' => '>', char same => same };
        return EndOf(text, opening + 1, [closing, '\'']);
    }

    private static int EndOf(ReadOnlySpan<char> text, int from, ReadOnlySpan<char> closing) =>
        text[from..].IndexOf(closing) is >= 0 and int at ? from + at + closing.Length : text.Length;

    /// <summary>Letters count, for hexadecimal digits and exponents.</summary>
    private static int NumberEnd(ReadOnlySpan<char> text)
    {
        int at = 1;
        while (at < text.Length && (IsInWord(text[at]) || text[at] == '.' || text[(at - 1)..] is ['e' or 'E', '+' or '-', >= '0' and <= '9', ..]))
        {
            at++;
        }
        return at;
    }

    /// <summary>PostgreSQL's $tag$text$tag$, or SQL Server's money. $1 is a parameter.</summary>
    private static int DollarLiteralLength(ReadOnlySpan<char> text)
    {
        int end = WordEnd(text, 1);
        if (text is [_, >= '0' and <= '9', ..])
        {
            return text[end..] is ['.', ..] ? NumberEnd(text) : 0;
        }
        int tagLength = text[1..end].IndexOf('$') + 2;
        return tagLength < 2 ? 0 : EndOf(text, tagLength, text[..tagLength]);
    }

    /// <summary>A name, a parameter or one sign. Brackets are also PostgreSQL's arrays, so they quote only what looks like a name.</summary>
    private static int TokenLength(ReadOnlySpan<char> text)
    {
        if (text[0] is '"' or '`')
        {
            return text[1..].IndexOf(text[0]) is >= 0 and int end ? end + 2 : 1;
        }
        if (text is ['[', char first, ..] && char.IsLetter(first) && text[1..].IndexOfAny("[](,") is >= 0 and int close && text[close + 1] == ']'
            && !text[..close].Contains(" '", StringComparison.Ordinal) && text[..close].Count('\'') < 2 && !text[..close].Contains('$'))
        {
            return close + 2;
        }
        return IsInWord(text[0]) || text[0] == '@' ? WordEnd(text, 1) : 1;
    }
}
