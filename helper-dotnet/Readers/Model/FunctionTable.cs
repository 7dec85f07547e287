namespace Dotflame.Decoder.Model;

internal enum FunctionKind
{
    Method = 0,
    Special = 1,
    Unnamed = 2,
    Type = 3,
    Object = 5,
    Native = 6,
    NativeDetail = 7,
    Field = 8,
}

internal sealed record Function(string Module, string Name, string Signature, FunctionKind Kind);

/// <summary>Distinct functions in order of first use; function 0 is the root.</summary>
internal sealed class FunctionTable
{
    private readonly Dictionary<Function, int> indexes = [];
    private readonly List<Function> functions = [];

    public FunctionTable() => Special("<root>");

    public IReadOnlyList<Function> All => functions;

    public int Method(string module, string name, string signature) => Intern(new(module, name, signature, FunctionKind.Method));

    public int Special(string name) => Intern(new("", name, "", FunctionKind.Special));

    public int Native(string name) => Intern(new("", name, "", FunctionKind.Native));

    public int Unnamed() => Intern(new("", "[unnamed frame]", "", FunctionKind.Unnamed));

    public int Type(string name) => Intern(new("", name, "", FunctionKind.Type));

    public int? Find(Function function) => indexes.TryGetValue(function, out int index) ? index : null;

    public int Intern(Function function)
    {
        if (!indexes.TryGetValue(function, out int index))
        {
            int longest = Math.Max(function.Name.Length, Math.Max(function.Module.Length, function.Signature.Length));
            Limits.Check(longest, Limits.NameChars, "characters in a name");
            index = functions.Count;
            indexes.Add(function, index);
            functions.Add(function);
        }
        return index;
    }
}
