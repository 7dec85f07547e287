using System.Diagnostics;
using System.Reflection.Metadata;

namespace Dotflame.Decoder.Dtp;

/// <summary>Detects a Debug build from the arguments of DebuggableAttribute, since Release builds have the attribute too.</summary>
internal static class DebugBuild
{
    private const int FlagsValueBytes = 8;
    private const int TwoBooleansValueBytes = 6;

    public static bool DisablesOptimisation(MetadataReader reader) =>
        reader.IsAssembly && reader.GetAssemblyDefinition().GetCustomAttributes().Select(reader.GetCustomAttribute)
            .Any(attribute => IsDebuggable(reader, attribute) && DisablesOptimisation(reader.GetBlobBytes(attribute.Value)));

    /// <summary>
    /// The blob is a two-byte prolog, then DebuggingModes or two booleans. The runtime disables optimisation only if JIT tracking is on too.
    /// </summary>
    private static bool DisablesOptimisation(byte[] value) => value.Length switch
    {
        FlagsValueBytes => ((DebuggableAttribute.DebuggingModes)BitConverter.ToInt32(value, 2))
            .HasFlag(DebuggableAttribute.DebuggingModes.Default | DebuggableAttribute.DebuggingModes.DisableOptimizations),
        TwoBooleansValueBytes => value[2] != 0 && value[3] != 0,
        _ => false,
    };

    private static bool IsDebuggable(MetadataReader reader, CustomAttribute attribute)
    {
        (StringHandle space, StringHandle name) = TypeOf(reader, attribute.Constructor);
        return reader.StringComparer.Equals(name, nameof(DebuggableAttribute)) && reader.StringComparer.Equals(space, "System.Diagnostics");
    }

    private static (StringHandle Namespace, StringHandle Name) TypeOf(MetadataReader reader, EntityHandle constructor)
    {
        if (constructor.Kind == HandleKind.MethodDefinition)
        {
            TypeDefinition defined = reader.GetTypeDefinition(reader.GetMethodDefinition((MethodDefinitionHandle)constructor).GetDeclaringType());
            return (defined.Namespace, defined.Name);
        }
        if (constructor.Kind == HandleKind.MemberReference
            && reader.GetMemberReference((MemberReferenceHandle)constructor).Parent is { Kind: HandleKind.TypeReference } parent)
        {
            TypeReference referenced = reader.GetTypeReference((TypeReferenceHandle)parent);
            return (referenced.Namespace, referenced.Name);
        }
        return default;
    }
}
