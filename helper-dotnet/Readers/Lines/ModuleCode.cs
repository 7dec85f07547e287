using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

namespace Dotflame.Decoder.Lines;

/// <summary>Reads from a module's IL what each statement does that can be seen on a stack: call something, or make an array.</summary>
internal sealed class ModuleCode(PEReader module)
{
    /// <summary>A call is its method's name and this. A throw has no name.</summary>
    public const string Call = "()";
    public const string AnyArray = "[]";

    private static readonly Dictionary<short, OpCode> Codes = typeof(OpCodes).GetFields().Select(field => (OpCode)field.GetValue(null)!).ToDictionary(code => code.Value);

    public static ModuleCode? Open(string path, Guid pdbId) => OpenImage(path, pdbId) is PEReader image ? new ModuleCode(image) : null;

    /// <summary>Null unless the file is the build that the PDB is of.</summary>
    public static PEReader? OpenImage(string path, Guid pdbId)
    {
        using FileStream file = File.OpenRead(path);
        var module = new PEReader(file, PEStreamOptions.PrefetchEntireImage | PEStreamOptions.LeaveOpen);
        bool matches = module.ReadDebugDirectory().Any(entry => entry.Type == DebugDirectoryEntryType.CodeView && module.ReadCodeViewDebugDirectoryData(entry).Guid == pdbId);
        return matches ? module : null;
    }

    /// <summary>`System.Byte[]` gives `Byte[]`, and any other type null.</summary>
    public static string? ActionOfArray(string? type) => type is [.. string element, '[', ']'] ? ArrayOf(LastPart(element)) : null;

    public static string ActionOfCall(string method) => Shorten(LastPart(method)) + Call;

    public LinePoint[] Describe(MethodDefinitionHandle method, LinePoint[] points)
    {
        MetadataReader metadata = module.GetMetadataReader();
        BlobReader il = module.GetMethodBody(metadata.GetMethodDefinition(method).RelativeVirtualAddress).GetILReader();
        var described = new LinePoint[points.Length];
        for (int index = 0; index < points.Length; index++)
        {
            var actions = new SortedSet<string>(StringComparer.Ordinal);
            while (il.Offset < (index + 1 < points.Length ? points[index + 1].Offset : il.Length))
            {
                if (ReadInstruction(ref il, metadata) is string action)
                {
                    actions.Add(action);
                }
            }
            described[index] = points[index] with { Actions = [.. actions] };
        }
        return described;
    }

    public static OpCode ReadCode(ref BlobReader il)
    {
        byte first = il.ReadByte();
        return Codes.TryGetValue((short)(first == 0xFE ? 0xFE00 | il.ReadByte() : first), out OpCode known) ? known : throw new BadImageFormatException();
    }

    public static void SkipOperand(ref BlobReader il, OpCode code)
    {
        int operandBytes = code.OperandType switch
        {
            OperandType.InlineNone => 0,
            OperandType.ShortInlineBrTarget or OperandType.ShortInlineI or OperandType.ShortInlineVar => 1,
            OperandType.InlineVar => 2,
            OperandType.InlineI8 or OperandType.InlineR => 8,
            OperandType.InlineSwitch => checked((int)il.ReadUInt32() * 4),
            _ => 4,
        };
        il.Offset += operandBytes;
    }

    private static string? ReadInstruction(ref BlobReader il, MetadataReader metadata)
    {
        OpCode code = ReadCode(ref il);
        if (code == OpCodes.Newarr)
        {
            return MetadataTokens.EntityHandle(il.ReadInt32()) switch
            {
                { Kind: HandleKind.TypeReference } type => ArrayOf(metadata.GetString(metadata.GetTypeReference((TypeReferenceHandle)type).Name)),
                { Kind: HandleKind.TypeDefinition } type => ArrayOf(metadata.GetString(metadata.GetTypeDefinition((TypeDefinitionHandle)type).Name)),
                _ => AnyArray,
            };
        }
        if (code.FlowControl == FlowControl.Call && code.OperandType == OperandType.InlineMethod)
        {
            EntityHandle callee = MetadataTokens.EntityHandle(il.ReadInt32());
            callee = callee.Kind == HandleKind.MethodSpecification ? metadata.GetMethodSpecification((MethodSpecificationHandle)callee).Method : callee;
            return ActionOfCall(metadata.GetString(callee.Kind switch
            {
                HandleKind.MethodDefinition => metadata.GetMethodDefinition((MethodDefinitionHandle)callee).Name,
                HandleKind.MemberReference => metadata.GetMemberReference((MemberReferenceHandle)callee).Name,
                _ => throw new BadImageFormatException(),
            }));
        }
        SkipOperand(ref il, code);
        return code.FlowControl is FlowControl.Call or FlowControl.Throw || code == OpCodes.Box ? Call : null;
    }

    private static string ArrayOf(string element) => Shorten(element) + AnyArray;

    private static string LastPart(string name) => name[(name.LastIndexOfAny(['.', '+']) + 1)..];

    private static string Shorten(string name) => string.Concat(name.Where(char.IsAsciiLetterOrDigit).Take(24));
}
