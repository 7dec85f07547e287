using System.Text.RegularExpressions;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Spells ClrMD's methods as a trace does, without the arguments of generic types.</summary>
internal sealed partial class FrameNames
{
    private readonly Dictionary<ulong, string> names = [];

    public string Of(ClrMethod method)
    {
        if (!names.TryGetValue(method.MethodDesc, out string? name))
        {
            string module = method.Type?.Module?.Name is string path ? ProgramName.AssemblyName(path) : "?";
            string signature = Instantiation().Replace(method.Signature ?? "?", "").Replace(" ByRef", "&").Replace(", ", ",");
            names[method.MethodDesc] = name = $"{module}!{Primitive().Replace(signature, "System.$0")}";
        }
        return name;
    }

    public static string WithoutArguments(string type) => TypeArguments().Replace(type, "");

    /// <summary>Null where the address is not in the method's present code. ClrMD would give its first statement.</summary>
    public static int? ILOffsetOf(ClrMethod method, ulong address) => method.ILOffsetMap is { IsDefault: false } map
        ? map.Where(entry => entry.StartAddress <= address && address < entry.EndAddress && entry.ILOffset >= 0).Max(entry => (int?)entry.ILOffset) : null;

    [GeneratedRegex(@"<(?>[^<>]+|(?<open><)|(?<-open>>))*(?(open)(?!))>")]
    private static partial Regex TypeArguments();

    [GeneratedRegex(@"\[(?=\[)(?>[^\[\]]+|(?<open>\[)|(?<-open>\]))*(?(open)(?!))\]")]
    private static partial Regex Instantiation();

    [GeneratedRegex(@"(?<=[(,<])(Boolean|Char|S?Byte|U?Int(16|32|64|Ptr)|Single|Double|Void)\b(?![.>])")]
    private static partial Regex Primitive();
}
