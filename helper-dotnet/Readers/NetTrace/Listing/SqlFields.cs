using System.Runtime.InteropServices;
using System.Text.Encodings.Web;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.RegularExpressions;
using Dotflame.Decoder.NetTrace.Spans;

namespace Dotflame.Decoder.NetTrace.Listing;

/// <summary>Finds the SQL in a payload and masks its literals. In doubt it masks too much.</summary>
internal static partial class SqlFields
{
    private const string Logging = "Microsoft-Extensions-Logging";
    private static readonly JsonSerializerOptions Readable = new() { Encoder = JavaScriptEncoder.UnsafeRelaxedJsonEscaping };

    public static bool MayHoldSql(string provider) => IsRelay(provider) || IsDatabase(provider);

    public static void Mask(string provider, List<FieldValue> values)
    {
        bool isRelay = IsRelay(provider);
        bool isOfDatabase = isRelay ? values.Exists(NamesDatabase) : IsDatabase(provider);
        foreach (ref FieldValue field in CollectionsMarshal.AsSpan(values))
        {
            if (isRelay || isOfDatabase || NamesSql(field.Name))
            {
                field.Value = field.Name == "ArgumentsJson" ? MaskJson(field.Value, isOfDatabase) : MaskValue(field.Name, field.Value, isOfDatabase);
            }
        }
    }

    /// <summary>These pass on the events of other sources, and name the source in a field.</summary>
    private static bool IsRelay(string provider) => provider is EventDefinition.DiagnosticSource or Logging;

    private static bool NamesDatabase(FieldValue field) => field.Name is "SourceName" or "LoggerName" && IsDatabase(field.Value);

    private static bool IsDatabase(string source) =>
        source.Contains("sql", StringComparison.OrdinalIgnoreCase) || source.Contains("EntityFramework") || source.Contains("AdoNet") || source.StartsWith("System.Data", StringComparison.Ordinal);

    private static bool NamesSql(string name) => SqlName().IsMatch(name);

    private static string MaskValue(string name, string value, bool isOfDatabase)
    {
        if (NamesSql(name))
        {
            return SqlText.Mask(value);
        }
        // In a list of tags, the end of a statement cannot be told from a bracket inside it.
        if (StatementTag().Match(value) is { Success: true } tag)
        {
            return MaskFrom(value, tag.Index + tag.Length);
        }
        if (!isOfDatabase || name.EndsWith("{OriginalFormat}", StringComparison.Ordinal))
        {
            return value;
        }
        // A LINQ expression holds the constants that become the statement's literals.
        bool holdsValues = name.EndsWith("parameters", StringComparison.OrdinalIgnoreCase) || name.EndsWith("expression", StringComparison.OrdinalIgnoreCase);
        return holdsValues && value.Length > 0 ? "?" : MaskMessage(value);
    }

    private static string MaskMessage(string message)
    {
        if (EfCommand().Match(message) is { Success: true } command)
        {
            return $"{command.Groups[1]}?{command.Groups[2]}{SqlText.Mask(message[command.Length..])}";
        }
        Match keyword = Keyword().Match(message);
        if (keyword.Success && message.AsSpan(0, keyword.Index).IsWhiteSpace())
        {
            return SqlText.Mask(message);
        }
        // Prose may quote a whole statement, which turns its literals inside out. So nothing between quotes is kept.
        message = LoggedParameters().Replace(message, "Parameters: ?");
        (int first, int last) = (message.IndexOf('\''), message.LastIndexOf('\''));
        message = first < 0 ? message : $"{message[..first]}?{(last > first ? message[(last + 1)..] : "")}";
        return Keyword().Match(message) is { Success: true } start ? MaskFrom(message, start.Index) : message;
    }

    private static string MaskFrom(string text, int start) => text[..start] + SqlText.Mask(text[start..]);

    /// <summary>A log message's arguments, as one object of strings.</summary>
    private static string MaskJson(string json, bool isOfDatabase)
    {
        try
        {
            using var document = JsonDocument.Parse(json);
            var masked = new JsonObject();
            foreach (JsonProperty argument in document.RootElement.EnumerateObject())
            {
                masked[argument.Name] = MaskValue(argument.Name, argument.Value.ToString(), isOfDatabase);
            }
            return masked.ToJsonString(Readable);
        }
        catch (Exception error) when (error is JsonException or InvalidOperationException)
        {
            return isOfDatabase && json.Length > 0 ? "?" : json;
        }
    }

    [GeneratedRegex(@"(commandtext|\bsql|\bdb\.statement|\bdb\.query\.text)$", RegexOptions.IgnoreCase | RegexOptions.RightToLeft)]
    private static partial Regex SqlName();

    [GeneratedRegex(@"\bdb\.(statement|query\.text)[,:=] ?")]
    private static partial Regex StatementTag();

    [GeneratedRegex(@"^(?>([^'\n]*?\[Parameters=\[))(?s:.*?)(\], CommandType='\w+', CommandTimeout='\d+'\]\s*)")]
    private static partial Regex EfCommand();

    [GeneratedRegex(@"Parameters[:=].*", RegexOptions.Singleline)]
    private static partial Regex LoggedParameters();

    [GeneratedRegex(@"\b(select|insert|update|delete|merge|with|exec|execute|call|create|alter|drop|set|declare|pragma|copy|values)\s", RegexOptions.IgnoreCase)]
    private static partial Regex Keyword();
}
