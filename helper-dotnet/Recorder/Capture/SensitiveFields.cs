using System.Runtime.InteropServices;
using System.Text;
using System.Text.RegularExpressions;
using Dotflame.Decoder.NetTrace.Listing;
using Dotflame.Decoder.NetTrace.Spans;

namespace Dotflame.Decoder.Capture;

/// <summary>Redacts the events of any other source, such as a logger's or the program's own, by the names of their fields.</summary>
internal static partial class SensitiveFields
{
    /// <summary>Null where no field can hold a secret. An event that describes no fields may hold anything.</summary>
    public static Redactor.Rule? RuleFor(Field[] fields) => fields.Length == 0 || HasSensitiveText(fields, "") ? payload => Redact(fields, payload) : null;

    /// <summary>Whether a field of this name would lose this value. Only texts are redacted, so a number is taken to stay.</summary>
    public static bool Removes(string name, string value) => !long.TryParse(value, out _) && Keep(name, value) != value;

    /// <summary>The elements of an array are named by the payload.</summary>
    private static bool HasSensitiveText(Field[] fields, string owner) => fields.Any(field => field.Type.Code switch
    {
        FieldCode.Text => Private().IsMatch($"{owner}.{field.Name}") || Statement().IsMatch(field.Name) || Address().IsMatch(field.Name),
        FieldCode.Object => HasSensitiveText(field.Type.Fields, $"{owner}.{field.Name}"),
        _ => field.Type.Code == FieldCode.Array,
    });

    private static byte[] Redact(Field[] fields, ReadOnlySpan<byte> payload)
    {
        foreach (Dialect dialect in EventDefinition.DialectsBeforeVersion6)
        {
            List<(string Name, Range Bytes)> texts = [];
            if (new PayloadReader(payload, pointerBytes: 8, dialect, [], texts).Read(fields) != payload.Length)
            {
                continue;
            }
            List<byte> kept = [];
            int position = 0;
            foreach ((string name, Range bytes) in texts)
            {
                kept.AddRange(payload[position..bytes.Start]);
                kept.AddRange(Encoding.Unicode.GetBytes(Keep(name, new string(MemoryMarshal.Cast<byte, char>(payload[bytes])))));
                position = bytes.End.Value;
            }
            return [.. kept, .. payload[position..]];
        }
        return new byte[payload.Length];
    }

    private static string Keep(string name, string text) =>
        Private().IsMatch(name) ? "" : Statement().IsMatch(name) ? SqlText.Mask(text) : Address().IsMatch(name) ? UrlPaths.WithoutSecrets(text).ToString() : text;

    [GeneratedRegex(@"message|exception(?!type|\.typename)|json|argument|args$|parameter|connectionstring|commandline|password|secret|token|credential|authoriz|cookie|header|body|query(string)?$|detail|info$", RegexOptions.IgnoreCase)]
    private static partial Regex Private();

    [GeneratedRegex("sql|commandtext|statement", RegexOptions.IgnoreCase)]
    private static partial Regex Statement();

    [GeneratedRegex("(url|uri|path|target|address)$", RegexOptions.IgnoreCase)]
    private static partial Regex Address();
}
