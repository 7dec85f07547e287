using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

namespace Dotflame.Decoder.Lines;

/// <summary>Reads from a module's IL what each statement does that can be seen on a stack or in a heap: call something, make an object, or use a field.</summary>
internal sealed class ModuleCode(PEReader module)
{
    /// <summary>A call is its method's name and this. A throw has no name.</summary>
    public const string Call = "()";
    public const string AnyArray = "[]";

    /// <summary>Before the type and name of a called method of the same module that does more than move values.</summary>
    public const char Own = '~';

    private static readonly Dictionary<short, OpCode> Codes = typeof(OpCodes).GetFields().Select(field => (OpCode)field.GetValue(null)!).ToDictionary(code => code.Value);

    private readonly Dictionary<int, string?> ownCalls = [];
    private ILookup<string?, (int Method, int Offset)>? makers;

    public PEReader Image => module;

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
                (OpCode, int) instruction = ReadInstruction(ref il);
                if (ActionOf(instruction) is string action)
                {
                    actions.Add(action);
                }
                if (OwnCallOf(instruction) is string own)
                {
                    actions.Add(own);
                }
            }
            described[index] = points[index] with { Actions = [.. actions] };
        }
        return described;
    }

    /// <summary>With those of the types in it, where the compiler puts its lambdas and async methods.</summary>
    public IEnumerable<int> MethodsOf(int type)
    {
        MetadataReader metadata = module.GetMetadataReader();
        TypeDefinition outer = metadata.GetTypeDefinition(MetadataTokens.TypeDefinitionHandle(type & 0xFFFFFF));
        return outer.GetNestedTypes().Select(metadata.GetTypeDefinition).Prepend(outer).SelectMany(each => each.GetMethods()).Select(method => MetadataTokens.GetToken(method));
    }

    /// <summary>Where a type's own methods set one of its fields, and then where they read it.</summary>
    public IEnumerable<(int Method, int Offset)> UsesOfField(int type, string field) => MethodsOf(type).SelectMany(InstructionsOf)
        .Where(each => each.Code.OperandType == OperandType.InlineField && NameOfMember(each.Token) == field)
        .OrderBy(each => each.Code != OpCodes.Stfld && each.Code != OpCodes.Stsfld).Select(each => (each.Method, each.Offset));

    /// <summary>The methods that call a constructor of a type that is not generic.</summary>
    public IEnumerable<(string Name, int Method, int Offset)> Makers(string type)
    {
        MetadataReader metadata = module.GetMetadataReader();
        makers ??= metadata.MethodDefinitions.SelectMany(method => InstructionsOf(MetadataTokens.GetToken(method))).Where(each => each.Code == OpCodes.Newobj)
            .ToLookup(each => TypeOfMember(each.Token), each => (each.Method, each.Offset));
        // Every record has a method that copies it.
        return makers[type].Where(each => NameOfMember(each.Method) != "<Clone>$").Select(each => ($"{TypeOfMember(each.Method)}.{NameOfMember(each.Method)}", each.Method, each.Offset));
    }

    private List<(int Method, int Offset, OpCode Code, int Token)> InstructionsOf(int method)
    {
        List<(int, int, OpCode, int)> all = [];
        int address = module.GetMetadataReader().GetMethodDefinition(MetadataTokens.MethodDefinitionHandle(method & 0xFFFFFF)).RelativeVirtualAddress;
        for (BlobReader il = address == 0 ? default : module.GetMethodBody(address).GetILReader(); il.RemainingBytes > 0;)
        {
            (int offset, (OpCode code, int token)) = (il.Offset, ReadInstruction(ref il));
            all.Add((method, offset, code, token));
        }
        return all;
    }

    /// <summary>The token is 0 unless the operand has four bytes.</summary>
    public static (OpCode Code, int Token) ReadInstruction(ref BlobReader il)
    {
        byte first = il.ReadByte();
        OpCode code = Codes.TryGetValue((short)(first == 0xFE ? 0xFE00 | il.ReadByte() : first), out OpCode known) ? known : throw new BadImageFormatException();
        int? skipped = code.OperandType switch
        {
            OperandType.InlineNone => 0,
            OperandType.ShortInlineBrTarget or OperandType.ShortInlineI or OperandType.ShortInlineVar => 1,
            OperandType.InlineVar => 2,
            OperandType.InlineI8 or OperandType.InlineR => 8,
            OperandType.InlineSwitch => checked((int)il.ReadUInt32() * 4),
            _ => null,
        };
        il.Offset += skipped ?? 0;
        return (code, skipped is null ? il.ReadInt32() : 0);
    }

    private string? ActionOf((OpCode Code, int Token) instruction) => instruction.Code switch
    {
        var code when code == OpCodes.Newarr => NameOfType(MetadataTokens.EntityHandle(instruction.Token)) is string element ? ArrayOf(LastPart(element)) : AnyArray,
        { FlowControl: FlowControl.Call, OperandType: OperandType.InlineMethod } => ActionOfCall(NameOfMember(instruction.Token)),
        var code => code.FlowControl is FlowControl.Call or FlowControl.Throw || code == OpCodes.Box ? Call : null,
    };

    private string? OwnCallOf((OpCode Code, int Token) call)
    {
        if (call.Code.OperandType != OperandType.InlineMethod || call.Code.FlowControl != FlowControl.Call || MetadataTokens.EntityHandle(call.Token).Kind != HandleKind.MethodDefinition)
        {
            return null;
        }
        if (!ownCalls.TryGetValue(call.Token, out string? action))
        {
            string name = $"{LastPart(TypeOfMember(call.Token)!)}.{NameOfMember(call.Token)}";
            // The compiler's methods have odd names, and every constructor calls that of its base.
            bool works = name.All(each => char.IsLetterOrDigit(each) || each is '.' or '_') && InstructionsOf(call.Token).Any(each =>
                each.Code == OpCodes.Call ? NameOfMember(each.Token) != ".ctor" : each.Code.FlowControl is FlowControl.Call or FlowControl.Cond_Branch || each.Code == OpCodes.Newarr);
            ownCalls[call.Token] = action = works ? Own + name : null;
        }
        return action;
    }

    private string NameOfMember(int token)
    {
        MetadataReader metadata = module.GetMetadataReader();
        EntityHandle member = MetadataTokens.EntityHandle(token);
        member = member.Kind == HandleKind.MethodSpecification ? metadata.GetMethodSpecification((MethodSpecificationHandle)member).Method : member;
        return metadata.GetString(member.Kind switch
        {
            HandleKind.MethodDefinition => metadata.GetMethodDefinition((MethodDefinitionHandle)member).Name,
            HandleKind.FieldDefinition => metadata.GetFieldDefinition((FieldDefinitionHandle)member).Name,
            HandleKind.MemberReference => metadata.GetMemberReference((MemberReferenceHandle)member).Name,
            _ => throw new BadImageFormatException(),
        });
    }

    private string? TypeOfMember(int token) => NameOfType(MetadataTokens.EntityHandle(token) switch
    {
        { Kind: HandleKind.MethodDefinition } method => module.GetMetadataReader().GetMethodDefinition((MethodDefinitionHandle)method).GetDeclaringType(),
        var member => module.GetMetadataReader().GetMemberReference((MemberReferenceHandle)member).Parent,
    });

    /// <summary>Null for one that is constructed.</summary>
    private string? NameOfType(EntityHandle type)
    {
        MetadataReader metadata = module.GetMetadataReader();
        string Join(EntityHandle outer, StringHandle space, StringHandle name) =>
            (NameOfType(outer) is string around ? around + "+" : space.IsNil ? "" : metadata.GetString(space) + ".") + metadata.GetString(name);
        return type.IsNil ? null : type.Kind switch
        {
            HandleKind.TypeReference when metadata.GetTypeReference((TypeReferenceHandle)type) is var other => Join(other.ResolutionScope, other.Namespace, other.Name),
            HandleKind.TypeDefinition when metadata.GetTypeDefinition((TypeDefinitionHandle)type) is var own => Join(own.GetDeclaringType(), own.Namespace, own.Name),
            _ => null,
        };
    }

    private static string ArrayOf(string element) => Shorten(element) + AnyArray;

    private static string LastPart(string name) => name[(name.LastIndexOfAny(['.', '+']) + 1)..];

    private static string Shorten(string name) => string.Concat(name.Where(char.IsAsciiLetterOrDigit).Take(24));
}
