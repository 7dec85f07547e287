using System.Diagnostics;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Dotflame.Fixtures;

/// <summary>Real ECMA-335 metadata for one assembly: types and methods without bodies.</summary>
internal sealed class ModuleImage
{
    private readonly MetadataBuilder metadata = new();
    private readonly Dictionary<string, TypeDefinitionHandle> definitions = [];
    private readonly Dictionary<string, TypeReferenceHandle> references = [];
    private readonly AssemblyReferenceHandle runtime;

    public ModuleImage(string name, bool debugBuild)
    {
        Name = name;
        metadata.AddModule(0, metadata.GetOrAddString(name + ".dll"), metadata.GetOrAddGuid(Guid.Empty), default, default);
        metadata.AddAssembly(metadata.GetOrAddString(name), new Version(1, 0, 0, 0), default, default, 0, AssemblyHashAlgorithm.None);
        runtime = metadata.AddAssemblyReference(metadata.GetOrAddString("System.Runtime"), new Version(9, 0, 0, 0), default, default, 0, default);
        DefineType("<Module>");
        AddDebuggableAttribute(debugBuild && !IsFramework);
    }

    public string Name { get; }
    public bool IsFramework => Name.Split('.')[0] is "System" or "Microsoft";

    /// <summary>Returns each method's MethodDef row.</summary>
    public List<(MethodFrame Method, int Row)> Define(IEnumerable<MethodFrame> methods)
    {
        var rows = new List<(MethodFrame, int)>();
        // A type owns a run of consecutive methods. Sorting by length defines `A` before `A+B` needs it.
        foreach (var type in methods.GroupBy(method => method.Type).OrderBy(type => type.Key.Length))
        {
            DefineType(type.Key);
            foreach (MethodFrame method in type)
            {
                BlobHandle signature = metadata.GetOrAddBlob(SignatureText.Encode(method, Reference));
                MethodDefinitionHandle handle = metadata.AddMethodDefinition(MethodAttributes.Public | MethodAttributes.Static,
                    MethodImplAttributes.IL, metadata.GetOrAddString(method.Name), signature, -1, MetadataTokens.ParameterHandle(1));
                rows.Add((method, MetadataTokens.GetRowNumber(handle)));
            }
        }
        return rows;
    }

    public byte[] Serialize()
    {
        var image = new BlobBuilder();
        new MetadataRootBuilder(metadata).Serialize(image, 0, 0);
        return image.ToArray();
    }

    private TypeDefinitionHandle DefineType(string fullName)
    {
        if (definitions.TryGetValue(fullName, out TypeDefinitionHandle known))
        {
            return known;
        }
        int plus = fullName.LastIndexOf('+');
        TypeDefinitionHandle outer = plus < 0 ? default : DefineType(fullName[..plus]);
        (StringHandle space, StringHandle name) = plus < 0 ? SplitName(fullName) : (default, metadata.GetOrAddString(fullName[(plus + 1)..]));
        TypeDefinitionHandle handle = metadata.AddTypeDefinition(outer.IsNil ? TypeAttributes.Public : TypeAttributes.NestedPublic, space, name, default,
            MetadataTokens.FieldDefinitionHandle(1), MetadataTokens.MethodDefinitionHandle(metadata.GetRowCount(TableIndex.MethodDef) + 1));
        if (!outer.IsNil)
        {
            metadata.AddNestedType(handle, outer);
        }
        return definitions[fullName] = handle;
    }

    private EntityHandle Reference(string fullName)
    {
        if (!references.TryGetValue(fullName, out TypeReferenceHandle handle))
        {
            (StringHandle space, StringHandle name) = SplitName(fullName);
            references[fullName] = handle = metadata.AddTypeReference(runtime, space, name);
        }
        return handle;
    }

    private (StringHandle Namespace, StringHandle Name) SplitName(string fullName)
    {
        int dot = fullName.LastIndexOf('.');
        return (metadata.GetOrAddString(fullName[..Math.Max(dot, 0)]), metadata.GetOrAddString(fullName[(dot + 1)..]));
    }

    /// <summary>The C# compiler emits the attribute in both configurations; only its flags differ.</summary>
    private void AddDebuggableAttribute(bool debugBuild)
    {
        EntityHandle attribute = Reference("System.Diagnostics.DebuggableAttribute");
        EntityHandle modesType = metadata.AddTypeReference(attribute, default, metadata.GetOrAddString("DebuggingModes"));
        var signature = new BlobBuilder();
        new BlobEncoder(signature).MethodSignature(isInstanceMethod: true)
            .Parameters(1, returns => returns.Void(), parameters => parameters.AddParameter().Type().Type(modesType, isValueType: true));
        EntityHandle constructor = metadata.AddMemberReference(attribute, metadata.GetOrAddString(".ctor"), metadata.GetOrAddBlob(signature));

        var modes = DebuggableAttribute.DebuggingModes.IgnoreSymbolStoreSequencePoints;
        if (debugBuild)
        {
            modes |= DebuggableAttribute.DebuggingModes.Default | DebuggableAttribute.DebuggingModes.DisableOptimizations
                | DebuggableAttribute.DebuggingModes.EnableEditAndContinue;
        }
        var value = new BlobBuilder();
        value.WriteUInt16(1); // prolog
        value.WriteInt32((int)modes);
        value.WriteUInt16(0); // named arguments
        metadata.AddCustomAttribute(EntityHandle.AssemblyDefinition, constructor, metadata.GetOrAddBlob(value));
    }
}
