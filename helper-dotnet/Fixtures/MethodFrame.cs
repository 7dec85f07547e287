using System.Text.RegularExpressions;

namespace Dotflame.Fixtures;

/// <summary>`Module!Ns.Type+Nested.Method(args)`, optionally followed by a generic arity (`2) and ` : returnType`.</summary>
internal sealed partial record MethodFrame(string Text, string Module, string Type, string Name, string Arguments, int GenericArity, string ReturnType)
{
    public static MethodFrame Parse(string text)
    {
        Match match = Syntax().Match(text);
        string Part(string name, string absent = "") => match.Groups[name].Success ? match.Groups[name].Value : absent;
        return match.Success
            ? new MethodFrame(text, Part("module"), Part("type"), Part("name"), Part("arguments"), int.Parse(Part("arity", "0")), Part("returns", "void"))
            : throw new FormatException($"Not of the form Module!Type.Method(arguments): {text}");
    }

    [GeneratedRegex(@"^(?<module>[^!]+)!(?<type>.+?)\.(?<name>\.?[^.]+?)(\((?<arguments>[^()]*)\)(`(?<arity>\d+))?( : (?<returns>.+))?)?$")]
    private static partial Regex Syntax();
}
