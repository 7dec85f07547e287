using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;

namespace Dotflame.Decoder.Heap;

/// <summary>Gives each type of a graph its function, and knows the tools' names for roots.</summary>
internal static partial class HeapNames
{
    /// <summary>The server knows this one by name.</summary>
    public const string Unreachable = "[unreachable]";
    public const string Shared = "[held from several roots]";

    /// <summary>Of a type that gets no frame.</summary>
    public const int NoFunction = -1;

    public static int[] FunctionsOfTypes(HeapGraph graph, FunctionTable functions)
    {
        int[] functionOf = FirstNodesOfTypes(graph);
        for (int type = 0; type < functionOf.Length; type++)
        {
            functionOf[type] = functionOf[type] < 0 ? NoFunction : FunctionOf(graph, functionOf[type], functions);
        }
        return functionOf;
    }

    public static bool IsRoot(HeapGraph graph, int node) => graph.SizeOf[node] == 0 && NameOf(graph, node) is ['[', not ']', ..];

    public static string NameOf(HeapGraph graph, int node) => graph.Types[graph.TypeOf[node]].Name;

    public static bool IsWeakRoot(string name) => !IsNamedRoot(name) && name.Contains("weak", StringComparison.OrdinalIgnoreCase);

    /// <summary>The lower, the better a reason for being alive: a field outlasts a stack, and the last two only follow from others.</summary>
    public static int RankOfRoot(string name) => name.ToLowerInvariant() switch
    {
        var lower when lower.StartsWith("[static", StringComparison.Ordinal) => 0,
        var lower when lower.Contains("local var", StringComparison.Ordinal) => 3,
        var lower when lower.Contains("finaliz", StringComparison.Ordinal) => 4,
        var lower when lower.Contains("dependent", StringComparison.Ordinal) => 5,
        _ => 1,
    };

    /// <summary>The variables of Main outlast those of other methods, and are there in every snapshot.</summary>
    public static int RankInGroup(string name, int rankOfGroup) => name.EndsWith(".Main]", StringComparison.Ordinal) || name.EndsWith(".<Main>$]", StringComparison.Ordinal) ? Math.Min(2, rankOfGroup) : rankOfGroup;

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private static int[] FirstNodesOfTypes(HeapGraph graph)
    {
        (int[] firstNode, int[] typeOf) = (new int[graph.Types.Count], graph.TypeOf);
        Array.Fill(firstNode, -1);
        for (int node = typeOf.Length - 1; node >= 0; node--)
        {
            firstNode[typeOf[node]] = node;
        }
        return firstNode;
    }

    private static bool IsNamedRoot(string name) => NamedRoot().IsMatch(name);

    private static int FunctionOf(HeapGraph graph, int node, FunctionTable functions)
    {
        (string name, string? module, _) = graph.Types[graph.TypeOf[node]];
        if (node == graph.Root || name is GcDumpFormat.Undefined or "[other roots]")
        {
            return NoFunction;
        }
        return IsRoot(graph, node)
            ? functions.Special(NamedRoot().Match(name).Groups["kind"] is { Success: true } kind ? $"[{kind} {FieldName(graph, node, name[(kind.Length + 6)..^1])}]" : name)
            : functions.Intern(new Function(AssemblyName(module ?? ""), WithoutSizeClass(name), "", FunctionKind.Object));
    }

    /// <summary>PerfView, Mono and our reader of memory put the field's owner before its name. CoreCLR's events give the type of its value there, which the next frame shows anyway.</summary>
    private static string FieldName(HeapGraph graph, int node, string field)
    {
        string valueType = graph.Details is null && graph.ReferencesOf(node) is [int value, ..] ? WithoutSizeClass(NameOf(graph, value)) + "." : "";
        string name = valueType.Length > 0 && field.StartsWith(valueType, StringComparison.Ordinal) ? field[valueType.Length..] : field;
        return BackingField().Replace(name, "$1");
    }

    /// <summary>Without a rundown a module is known only by an address, which differs from run to run.</summary>
    private static string AssemblyName(string module) => module.StartsWith("Module(0x", StringComparison.Ordinal) ? "" : ProgramName.AssemblyName(module);

    public static string WithoutSizeClass(string name) => name.EndsWith(')') ? SizeClass().Replace(name, "") : name;

    [GeneratedRegex(@" \((?:Bytes > \d+[KMG]?|(?:No)?Ptrs)[\w,=]*\)$")]
    private static partial Regex SizeClass();

    [GeneratedRegex(@"^\[((?<kind>(thread )?static) var |local var in ).*\]$", RegexOptions.Singleline)]
    private static partial Regex NamedRoot();

    [GeneratedRegex(@"<(\w+)>k__BackingField$")]
    private static partial Regex BackingField();
}
