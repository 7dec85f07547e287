using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using Dotflame.Decoder.Lines;

namespace Dotflame.Decoder.Capture;

internal static class AssemblyVersion
{
    /// <summary>Its informational version. Empty if it has none, or if the file is no longer the one that was loaded.</summary>
    public static string Of(ModuleIdentity? module)
    {
        try
        {
            // A pipe or a device has no length, and opening one could block.
            if (module is null || new FileInfo(module.Path).Length == 0)
            {
                return "";
            }
            using var image = new PEReader(File.OpenRead(module.Path));
            Guid[] pdbIds = [.. image.ReadDebugDirectory().Where(entry => entry.Type == DebugDirectoryEntryType.CodeView).Select(entry => image.ReadCodeViewDebugDirectoryData(entry).Guid)];
            string version = module.PdbId == Guid.Empty || pdbIds.Contains(module.PdbId) ? Read(image.GetMetadataReader()) : "";
            return version[..Math.Min(version.Length, ProgramRun.LongestVersion)].Replace("\0", "");
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException or BadImageFormatException or InvalidOperationException)
        {
            return "";
        }
    }

    private static string Read(MetadataReader metadata)
    {
        foreach (CustomAttribute attribute in metadata.GetAssemblyDefinition().GetCustomAttributes().Select(metadata.GetCustomAttribute))
        {
            if (attribute.Constructor.Kind == HandleKind.MemberReference
                && metadata.GetMemberReference((MemberReferenceHandle)attribute.Constructor).Parent is { Kind: HandleKind.TypeReference } type
                && metadata.StringComparer.Equals(metadata.GetTypeReference((TypeReferenceHandle)type).Name, "AssemblyInformationalVersionAttribute"))
            {
                BlobReader value = metadata.GetBlobReader(attribute.Value);
                value.ReadUInt16(); // prolog
                return value.ReadSerializedString() ?? "";
            }
        }
        return "";
    }
}
