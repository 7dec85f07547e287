using System.Text.RegularExpressions;

namespace Dotflame.Decoder.NetTrace;

/// <summary>Splits a symbol into module, name and arguments, spelling a managed method as the runtime's own events do.</summary>
internal static partial class SymbolName
{
    public static (string Module, string Name, string Signature) Split(string symbol, string mappedFile)
    {
        symbol = MethodMap.WithoutAddresses(symbol);
        // A managed method reads `ret [Module] Ns.Type::Method(args)[Tier]`. No return type holds "] " after " [".
        int separator = symbol.IndexOf("::", StringComparison.Ordinal);
        Match module = ModuleInBrackets().Match(symbol, 0, Math.Max(0, separator));
        int close = symbol.LastIndexOf(')');
        int open = module.Success ? MatchingOpen(symbol, close) : -1;
        if (open <= separator || symbol.AsSpan(close + 1) is not ([] or ['[', .., ']']))
        {
            // JIT stubs lie in memory that has no file.
            bool hasFile = !mappedFile.StartsWith("/memfd:", StringComparison.Ordinal) && mappedFile != "//anon";
            string library = hasFile ? ProgramName.FileName(mappedFile) : "";
            return (ProgramName.IsProgramFile(library) ? library[..^4] : library, symbol, "");
        }
        string type = symbol[(module.Index + module.Length)..separator];
        string method = symbol[(separator + 2)..open];
        return (module.Groups[1].Value, type.Length == 0 ? method : $"{type}.{method}", ArgumentPart().Replace(symbol[open..(close + 1)], ToEventForm));
    }

    private static int MatchingOpen(string text, int close)
    {
        for (int index = close, depth = 0; index >= 0; index--)
        {
            depth += text[index] switch { ')' => 1, '(' => -1, _ => 0 };
            if (depth == 0)
            {
                return index;
            }
        }
        return -1;
    }

    private static string ToEventForm(Match part)
    {
        if (part.Groups["type"] is { Success: true, Value: string type })
        {
            // Events leave out the assembly and any outer type.
            string keyword = part.Value.StartsWith("class", StringComparison.Ordinal) ? "class" : "value class";
            return $"{keyword} {type[(type.LastIndexOf('/') + 1)..]}";
        }
        return part.Value switch
        {
            "string" => "class System.String",
            "object" => "class System.Object",
            "char" => "wchar",
            "typedref" => "refany",
            "native int" => "int",
            "native uint" => "unsigned int",
            "uint8" or "uint16" or "uint32" or "uint64" => "unsigned " + part.Value[1..],
            string other => other,
        };
    }

    [GeneratedRegex(@" \[([^\[\]]+)\] ")]
    private static partial Regex ModuleInBrackets();

    // A type's own name may begin with, and after a slash or dot go on with, a compiler's <...>.
    [GeneratedRegex(@"(?:class|valuetype) (?:\[[^\[\]]*\])?(?<type>(?>(?<=[ \]/.<])<[^<>]*>|[^,<>()\[\]&* ])+)|native u?int\b|\w+")]
    private static partial Regex ArgumentPart();
}
