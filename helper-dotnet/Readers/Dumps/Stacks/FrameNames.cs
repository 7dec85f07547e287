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

    [GeneratedRegex(@"\[(?=\[)(?>[^\[\]]+|(?<open>\[)|(?<-open>\]))*(?(open)(?!))\]")]
    private static partial Regex Instantiation();

    [GeneratedRegex(@"(?<=[(,<])(Boolean|Char|S?Byte|U?Int(16|32|64|Ptr)|Single|Double|Void)\b(?![.>])")]
    private static partial Regex Primitive();
}
