using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using Dotflame.Decoder.Lines;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Reads a method's IL, for the calls that wait, release or read. A dump has little of it, so the assembly's file is read where it is at hand.</summary>
internal sealed class CodeReader(IDataReader memory, PdbFinder files)
{
    private const int TinyHeaderBytes = 1, FatHeaderBytes = 12, MostHandlerBytes = 4096, MostBytes = 1 << 27;

    /// <summary>A call's receiver is loaded before its arguments, so it is among this many paths.</summary>
    private const int RecentPaths = 5;

    private readonly Dictionary<ClrModule, (MetadataReaderProvider? Metadata, PEReader? File)> modules = [];
    private readonly Dictionary<(ClrModule, int), MethodCode?> methods = [];

    /// <summary>The assemblies of which some code was asked for and not found.</summary>
    public SortedSet<string> Missing { get; } = [];

    public MethodCode? Of(ClrMethod? method) => method?.Type is ClrType type ? Of(type, method.MetadataToken, _ => method.MetadataToken) : null;

    /// <summary>ClrMD does not list all the methods of a generic type, so this goes by the metadata.</summary>
    public MethodCode? OfDispose(ClrType type) => type.MethodTable == 0 || type.IsArray ? null : Of(type, type.MetadataToken, metadata => MetadataTokens.GetToken(
        metadata.GetTypeDefinition(MetadataTokens.TypeDefinitionHandle(type.MetadataToken)).GetMethods()
            .FirstOrDefault(method => metadata.GetString(metadata.GetMethodDefinition(method).Name).Split('.')[^1] is "Dispose" or "DisposeAsync")));

    private MethodCode? Of(ClrType type, int key, Func<MetadataReader, int> tokenOf)
    {
        if (!methods.TryGetValue((type.Module, key), out MethodCode? code))
        {
            try
            {
                code = Read(type, tokenOf);
            }
            catch (Exception error) when (PortablePdb.IsDamage(error))
            {
                code = null;
            }
            methods[(type.Module, key)] = code;
            Missing.UnionWith(code is null && type.Module is { IsDynamic: false, Name: string path } ? [ProgramName.AssemblyName(path)] : []);
        }
        return code;
    }

    private byte[] Bytes(ulong address, long length)
    {
        byte[] bytes = new byte[Math.Clamp(length, 0, MostBytes)];
        return bytes[..memory.Read(address, bytes)];
    }

    private unsafe MethodCode? Read(ClrType type, Func<MetadataReader, int> tokenOf)
    {
        ClrModule module = type.Module;
        if (!modules.TryGetValue(module, out var known))
        {
            modules[module] = known = FileOf(module) is PEReader file ? (null, file) : (MetadataReaderProvider.FromMetadataImage([.. Bytes(module.MetadataAddress, (long)module.MetadataLength)]), null);
        }
        MetadataReader metadata = known.File?.GetMetadataReader() ?? known.Metadata!.GetMetadataReader();
        int token = tokenOf(metadata);
        int place = MetadataTokens.MethodDefinitionHandle(token) is { IsNil: false } handle ? metadata.GetMethodDefinition(handle).RelativeVirtualAddress : 0;
        if (place == 0 || known.File is not null)
        {
            return place == 0 ? new MethodCode([]) : Scan(known.File!.GetMethodBody(place), metadata);
        }
        if (type.Methods.FirstOrDefault(method => method.MetadataToken == token)?.GetILInfo() is not ILInfo il)
        {
            return null;
        }
        int header = il.Flags == 0 ? TinyHeaderBytes : FatHeaderBytes;
        byte[] bytes = Bytes(il.Address - (ulong)header, (long)header + il.Length + MostHandlerBytes);
        fixed (byte* start = bytes)
        {
            return Scan(MethodBodyBlock.Create(new BlobReader(start, bytes.Length)), metadata);
        }
    }

    /// <summary>Only the very build counts, which the id of its PDB tells. The file is read, and never run.</summary>
    private PEReader? FileOf(ClrModule module) => module is { Name: string path, Pdb: PdbInfo pdb }
        ? files.Images.GetValueOrDefault(pdb.Guid) ?? PdbFinder.Symbols[ProgramName.FileName(path)].Prepend(path).Where(file => (file != path || PdbFinder.IsLocal(path)) && PdbFinder.IsReadable(file))
            .Select(file => ModuleCode.OpenImage(file, pdb.Guid)).FirstOrDefault(image => image is not null)
        : null;

    private static MethodCode Scan(MethodBodyBlock body, MetadataReader metadata)
    {
        var code = new MethodCode([.. body.ExceptionRegions.Where(region => region.Kind == ExceptionRegionKind.Finally)]);
        List<string> paths = [];
        int constant = -1;
        for (BlobReader il = body.GetILReader(); il.RemainingBytes > 0;)
        {
            int offset = il.Offset;
            BlobReader operand = il;
            (OpCode op, int token) = ModuleCode.ReadInstruction(ref il);
            operand.Offset += op.Size;
            // The short forms have their number in their name.
            int Small() => op.OperandType switch
            {
                OperandType.InlineNone => op == OpCodes.Ldc_I4_M1 ? -1 : op.Name![^1] - '0',
                OperandType.InlineI => token,
                OperandType.InlineVar => operand.ReadUInt16(),
                OperandType.ShortInlineI => operand.ReadSByte(),
                _ => operand.ReadByte(),
            };
            void Load(string type, string field, bool isStatic)
            {
                if (isStatic)
                {
                    paths.Add($"{MethodCode.Static}{type}/{field}");
                }
                else if (paths.Count > 0)
                {
                    paths[^1] += $"/{field}";
                }
            }
            if (op.Name!.StartsWith("ldc.i4"))
            {
                constant = Small();
            }
            else if (op.Name.StartsWith("ldarg") || op.Name.StartsWith("ldloc"))
            {
                paths.Add($"{op.Name[2..5]}{Small()}");
            }
            else if (op.OperandType == OperandType.InlineField && MemberOf(metadata, token) is var (owner, field, _))
            {
                if (op.Name.StartsWith("ld"))
                {
                    Load(owner, field, op.Name.StartsWith("lds"));
                }
                else if (field == "<>1__state" && constant >= 0)
                {
                    code.Awaits.TryAdd(constant, offset);
                }
            }
            else if ((op == OpCodes.Call || op == OpCodes.Callvirt) && MemberOf(metadata, token) is var (type, name, blob))
            {
                BlobReader signature = metadata.GetBlobReader(blob);
                SignatureHeader header = signature.ReadSignatureHeader();
                _ = (header.IsGeneric ? signature.ReadCompressedInteger() : 0, signature.ReadCompressedInteger());
                if (code.AddCall(offset, name, signature.ReadSignatureTypeCode() == SignatureTypeCode.Boolean, paths.TakeLast(RecentPaths)))
                {
                    paths.Clear();
                }
                else if (name.StartsWith("get_"))
                {
                    Load(type, $"<{name[4..]}>k__BackingField", !header.IsInstance);
                }
            }
        }
        return code;
    }

    /// <summary>The type's name is empty unless it is one of this module's, and not generic.</summary>
    private static (string Type, string Name, BlobHandle Signature)? MemberOf(MetadataReader metadata, int token)
    {
        string NameOf(TypeDefinitionHandle type) => metadata.GetString(metadata.GetTypeDefinition(type).Name);
        EntityHandle handle = MetadataTokens.EntityHandle(token);
        return handle.Kind switch
        {
            HandleKind.FieldDefinition when metadata.GetFieldDefinition((FieldDefinitionHandle)handle) is var field => (NameOf(field.GetDeclaringType()), metadata.GetString(field.Name), field.Signature),
            HandleKind.MethodDefinition when metadata.GetMethodDefinition((MethodDefinitionHandle)handle) is var method => (NameOf(method.GetDeclaringType()), metadata.GetString(method.Name), method.Signature),
            HandleKind.MemberReference when metadata.GetMemberReference((MemberReferenceHandle)handle) is var member => ("", metadata.GetString(member.Name), member.Signature),
            _ => null,
        };
    }
}
