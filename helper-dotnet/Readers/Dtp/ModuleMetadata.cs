using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Runtime.InteropServices;
using Dotflame.Decoder.Lines;

namespace Dotflame.Decoder.Dtp;

/// <summary>Names the methods of one module from its ECMA-335 metadata.</summary>
internal sealed class ModuleMetadata(Section section, long offset, uint lengthBytes) : IDisposable
{
    private readonly Dictionary<int, Dictionary<string, List<int>>> methodRowsByTypeAndName = [];
    private readonly Dictionary<int, string> signatureOfRow = [];
    private MetadataReaderProvider? provider;
    private SignatureFormatter? formatter;
    private string? moduleName;
    private PortablePdb? pdb;

    public DebugEntries DebugEntries { get; } = new(section);

    /// <summary>The module's name, if it has frames and was built without optimisation.</summary>
    public string? NameIfDebugBuild { get; private set; }

    /// <summary>Returns the function's index, or null if the module has no such method.</summary>
    public int? AddMethod(int row, FunctionTable table, SourceTable sources)
    {
        if (lengthBytes == 0)
        {
            return null;
        }
        provider ??= MetadataReaderProvider.FromMetadataImage(ImmutableCollectionsMarshal.AsImmutableArray(section.Read(offset, lengthBytes)));
        MetadataReader reader = provider.GetMetadataReader(MetadataReaderOptions.None);
        if (row == 0 || row > reader.GetTableRowCount(TableIndex.MethodDef))
        {
            return null;
        }
        if (moduleName is null)
        {
            moduleName = reader.IsAssembly
                ? reader.GetString(reader.GetAssemblyDefinition().Name)
                : Path.GetFileNameWithoutExtension(reader.GetString(reader.GetModuleDefinition().Name));
            NameIfDebugBuild = DebugBuild.DisablesOptimisation(reader) ? moduleName : null;
            pdb = DebugEntries.FindPdb(moduleName, sources.Pdbs);
        }

        MethodDefinition method = Method(reader, row);
        TypeDefinitionHandle type = method.GetDeclaringType();
        string name = reader.GetString(method.Name);
        if (!signatureOfRow.ContainsKey(row))
        {
            FormatOverloads(reader, MethodRowsByName(reader, type).GetValueOrDefault(name) ?? []);
        }
        string signature = signatureOfRow.GetValueOrDefault(row) ?? throw new BadImageFormatException();
        int function = table.Method(moduleName, $"{TypeName(reader, type)}.{name}", signature);
        if (pdb is not null)
        {
            sources.AddPdb(pdb);
            sources.AddMethod(function, pdb.PointsOf(MetadataTokens.GetToken(MetadataTokens.MethodDefinitionHandle(row))));
        }
        return function;
    }

    public void Dispose() => provider?.Dispose();

    private static MethodDefinition Method(MetadataReader reader, int row) => reader.GetMethodDefinition(MetadataTokens.MethodDefinitionHandle(row));

    private static string TypeName(MetadataReader reader, TypeDefinitionHandle handle)
    {
        TypeDefinition type = reader.GetTypeDefinition(handle);
        string name = reader.GetString(type.Name);
        while (type.GetDeclaringType() is { IsNil: false } outer)
        {
            // The limit also ends a cycle of nested types.
            Limits.Check(name.Length, Limits.NameChars, "characters in a name");
            type = reader.GetTypeDefinition(outer);
            name = $"{reader.GetString(type.Name)}+{name}";
        }
        return SignatureFormatter.Qualified(reader, type.Namespace, name);
    }

    private Dictionary<string, List<int>> MethodRowsByName(MetadataReader reader, TypeDefinitionHandle type)
    {
        int typeRow = MetadataTokens.GetRowNumber(type);
        if (!methodRowsByTypeAndName.TryGetValue(typeRow, out var rowsByName))
        {
            methodRowsByTypeAndName[typeRow] = rowsByName = [];
            foreach (MethodDefinitionHandle handle in reader.GetTypeDefinition(type).GetMethods())
            {
                string name = reader.GetString(reader.GetMethodDefinition(handle).Name);
                (CollectionsMarshal.GetValueRefOrAddDefault(rowsByName, name, out _) ??= []).Add(MetadataTokens.GetRowNumber(handle));
            }
        }
        return rowsByName;
    }

    /// <summary>
    /// Overloads with equal arguments get their generic arity, then their return type, then an ordinal appended.
    /// All of the type's overloads take part, profiled or not, so that a method is formatted alike in every snapshot.
    /// </summary>
    private void FormatOverloads(MetadataReader reader, List<int> rows)
    {
        formatter ??= new SignatureFormatter(reader);
        if (rows is [int only])
        {
            signatureOfRow[only] = formatter.Format(Method(reader, only).Signature).Arguments;
            return;
        }
        List<FormattedSignature> overloads = rows.ConvertAll(row => formatter.Format(Method(reader, row).Signature));
        List<string> texts = overloads.ConvertAll(overload => overload.Arguments);
        AppendWhereEqual(texts, i => overloads[i].GenericArity == 0 ? "" : $"`{overloads[i].GenericArity}");
        AppendWhereEqual(texts, i => $" : {overloads[i].ReturnType}");
        AppendWhereEqual(texts, i => $" #{i + 1}");
        for (int i = 0; i < rows.Count; i++)
        {
            signatureOfRow[rows[i]] = texts[i];
        }
    }

    private static void AppendWhereEqual(List<string> texts, Func<int, string> suffix)
    {
        var occurrences = new Dictionary<string, int>();
        foreach (string text in texts)
        {
            occurrences[text] = occurrences.GetValueOrDefault(text) + 1;
        }
        for (int i = 0; i < texts.Count; i++)
        {
            if (occurrences[texts[i]] > 1)
            {
                texts[i] += suffix(i);
            }
        }
    }
}
