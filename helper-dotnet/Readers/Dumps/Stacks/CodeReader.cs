using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using Dotflame.Decoder.Lines;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Reads a method's IL from the program's memory, for the calls that wait, release or read.</summary>
internal sealed class CodeReader(IDataReader memory)
{
    private const int TinyHeaderBytes = 1, FatHeaderBytes = 12, MostHandlerBytes = 4096, MostBytes = 1 << 27;

    /// <summary>A call's receiver is loaded before its arguments, so it is among this many paths.</summary>
    private const int RecentPaths = 5;

    private readonly Dictionary<ClrModule, MetadataReaderProvider> modules = [];
    private readonly Dictionary<(ClrModule, int), MethodCode?> methods = [];

    /// <summary>Null where the code is not in memory, as in a small dump.</summary>
    public MethodCode? Of(ClrMethod? method)
    {
        if (method?.Type?.Module is not ClrModule module)
        {
            return null;
        }
        if (!methods.TryGetValue((module, method.MetadataToken), out MethodCode? code))
        {
            try
            {
                code = method.GetILInfo() is ILInfo il ? Read(module, il) : null;
            }
            catch (Exception error) when (PortablePdb.IsDamage(error))
            {
                code = null;
            }
            methods[(module, method.MetadataToken)] = code;
        }
        return code;
    }

    private byte[] Bytes(ulong address, long length)
    {
        byte[] bytes = new byte[Math.Clamp(length, 0, MostBytes)];
        memory.Read(address, bytes);
        return bytes;
    }

    private unsafe MethodCode Read(ClrModule module, ILInfo il)
    {
        if (!modules.TryGetValue(module, out MetadataReaderProvider? provider))
        {
            modules[module] = provider = MetadataReaderProvider.FromMetadataImage([.. Bytes(module.MetadataAddress, (long)module.MetadataLength)]);
        }
        int header = il.Flags == 0 ? TinyHeaderBytes : FatHeaderBytes;
        byte[] bytes = Bytes(il.Address - (ulong)header, (long)header + il.Length + MostHandlerBytes);
        fixed (byte* start = bytes)
        {
            return Scan(MethodBodyBlock.Create(new BlobReader(start, bytes.Length)), provider.GetMetadataReader());
        }
    }

    private static MethodCode Scan(MethodBodyBlock body, MetadataReader metadata)
    {
        var code = new MethodCode([.. body.ExceptionRegions.Where(region => region.Kind == ExceptionRegionKind.Finally)]);
        List<string> paths = [];
        int constant = -1;
        for (BlobReader il = body.GetILReader(); il.RemainingBytes > 0;)
        {
            int offset = il.Offset;
            OpCode op = ModuleCode.ReadCode(ref il);
            BlobReader operand = il;
            ModuleCode.SkipOperand(ref il, op);
            // The short forms have their number in their name.
            int Small() => op.OperandType switch
            {
                OperandType.InlineNone => op == OpCodes.Ldc_I4_M1 ? -1 : op.Name![^1] - '0',
                OperandType.InlineI => operand.ReadInt32(),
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
            else if (op.OperandType == OperandType.InlineField && MemberOf(metadata, operand.ReadInt32()) is var (owner, field, _))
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
            else if ((op == OpCodes.Call || op == OpCodes.Callvirt) && MemberOf(metadata, operand.ReadInt32()) is var (type, name, blob))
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
