using System.IO.Compression;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Runtime.InteropServices;
using System.Text.Json;

namespace Dotflame.Decoder.Lines;

/// <summary>Gives the lines of one module's methods. It holds the PDB in memory, so that a build can replace the file.</summary>
internal sealed class PortablePdb
{
    private const int MethodTable = 0x06;
    private static readonly Guid Sha1 = new("ff1816ec-aa5e-4d10-87f7-6f4963833460");
    private static readonly Guid Sha256 = new("8829d00f-11b8-4213-878b-770e8597ac16");
    private static readonly Guid SourceLink = new("cc110556-a091-4d38-9fec-25ab9a351a6a");
    private static readonly Guid EmbeddedSource = new("0e8a571b-6926-466e-b4ad-8ab04611f5fe");
    private static readonly Guid AsyncSteps = new("54fd2ac5-e925-401a-9c2a-f94f171072f8");

    /// <summary>The reader points into the provider's memory, which goes when the provider is collected.</summary>
    private readonly MetadataReaderProvider provider;
    private readonly Dictionary<DocumentHandle, SourceFile> files = [];
    private (string Pattern, string Url)[]? links;

    private PortablePdb(MetadataReaderProvider provider)
    {
        this.provider = provider;
        Id = new BlobContentId((Reader.DebugMetadataHeader ?? throw new BadImageFormatException()).Id).Guid;
    }

    public Guid Id { get; }
    public ModuleCode? Code { get; set; }
    private MetadataReader Reader => provider.GetMetadataReader();

    public static bool IsDamage(Exception error) =>
        error is BadImageFormatException or InvalidDataException or IOException or UnauthorizedAccessException or ArgumentException or InvalidOperationException or OverflowException;

    public static PortablePdb FromImage(byte[] image) => new(MetadataReaderProvider.FromPortablePdbImage(ImmutableCollectionsMarshal.AsImmutableArray(image)));

    /// <summary>Null if the module has none inside it.</summary>
    public static PortablePdb? FromModule(string path)
    {
        using var module = new PEReader(File.OpenRead(path));
        DebugDirectoryEntry entry = module.ReadDebugDirectory().FirstOrDefault(each => each.Type == DebugDirectoryEntryType.EmbeddedPortablePdb);
        return entry.DataSize == 0 ? null : FromEmbedded([.. module.GetEntireImage().GetContent(entry.DataPointer, entry.DataSize)]);
    }

    /// <summary>`MPDB`, the PDB's size, and the PDB deflated.</summary>
    public static PortablePdb FromEmbedded(byte[] entry)
    {
        int size = BitConverter.ToInt32(entry, 4);
        var image = new byte[size is > 0 and <= Limits.PdbBytes ? size : throw new BadImageFormatException()];
        using var inflated = new DeflateStream(new MemoryStream(entry, 8, entry.Length - 8), CompressionMode.Decompress);
        inflated.ReadExactly(image);
        return FromImage(image);
    }

    /// <summary>Empty for a method that the compiler wrote, and for a part of the PDB that is damaged.</summary>
    public LinePoint[] PointsOf(int token)
    {
        int row = token & 0xFFFFFF;
        try
        {
            return token >> 24 == MethodTable && row > 0 && row <= Reader.MethodDebugInformation.Count ? Read(MetadataTokens.MethodDefinitionHandle(row)) : [];
        }
        catch (Exception error) when (IsDamage(error))
        {
            return [];
        }
    }

    /// <summary>The texts that it holds of these files, as they are stored: their size, or 0 if they are not deflated, then the bytes.</summary>
    public List<(SourceFile File, byte[] Text)> TextsOf(Func<SourceFile, bool> isWanted)
    {
        var texts = new List<(SourceFile, byte[])>();
        try
        {
            foreach (DocumentHandle document in Reader.Documents)
            {
                if (FindBlob(document, EmbeddedSource) is BlobHandle text && isWanted(FileOf(document)))
                {
                    texts.Add((FileOf(document), Reader.GetBlobBytes(text)));
                }
            }
        }
        catch (Exception error) when (IsDamage(error))
        {
            // The other files are looked for on the disk.
        }
        return texts;
    }

    /// <summary>
    /// The compiler hides its own code. Its start belongs to the first line, and the code that suspends at an await to that
    /// await. Any other, such as the Dispose at the end of a `using`, would be blamed on whatever stands before it.
    /// </summary>
    private LinePoint[] Read(MethodDefinitionHandle method)
    {
        SequencePoint[] all = [.. Reader.GetMethodDebugInformation(method).GetSequencePoints()];
        int firstVisible = Array.FindIndex(all, point => !point.IsHidden);
        if (firstVisible < 0)
        {
            return [];
        }
        List<int> yields = YieldOffsets(method);
        var points = new LinePoint[all.Length];
        for (int index = 0, visible = firstVisible; index < all.Length; index++)
        {
            (int start, int end) = (index == 0 ? 0 : all[index].Offset, index + 1 < all.Length ? all[index + 1].Offset : int.MaxValue);
            visible = all[index].IsHidden ? visible : index;
            bool hasLine = index <= visible || yields.Exists(offset => offset >= start && offset < end);
            points[index] = hasLine ? new(start, FileOf(all[visible].Document), all[visible].StartLine, all[visible].EndLine) : new(start, null, 0, 0);
        }
        return Code?.Describe(method, points) ?? points;
    }

    private List<int> YieldOffsets(MethodDefinitionHandle method)
    {
        var offsets = new List<int>();
        if (FindBlob(method, AsyncSteps) is BlobHandle steps)
        {
            BlobReader blob = Reader.GetBlobReader(steps);
            blob.ReadInt32(); // the catch handler
            for (; blob.RemainingBytes > 0; blob.ReadInt32(), blob.ReadCompressedInteger())
            {
                offsets.Add(blob.ReadInt32());
            }
        }
        return offsets;
    }

    private BlobHandle? FindBlob(EntityHandle owner, Guid kind) => Reader.GetCustomDebugInformation(owner).Select(Reader.GetCustomDebugInformation)
        .Where(each => Reader.GetGuid(each.Kind) == kind).Select(each => (BlobHandle?)each.Value).FirstOrDefault();

    private SourceFile FileOf(DocumentHandle handle)
    {
        if (!files.TryGetValue(handle, out SourceFile? file))
        {
            Document document = Reader.GetDocument(handle);
            string path = Reader.GetString(document.Name);
            Guid algorithm = Reader.GetGuid(document.HashAlgorithm);
            string hash = Convert.ToHexStringLower(Reader.GetBlobBytes(document.Hash));
            string url = UrlOf(path);
            if (path.Length + hash.Length + url.Length > Limits.SourcePathChars)
            {
                throw new BadImageFormatException();
            }
            files[handle] = file = new SourceFile(path, algorithm == Sha256 ? $"sha256:{hash}" : algorithm == Sha1 ? $"sha1:{hash}" : "", url);
        }
        return file;
    }

    /// <summary>The longest pattern wins. One that ends in a star puts the rest of the path into its address.</summary>
    private string UrlOf(string path)
    {
        foreach ((string pattern, string url) in links ??= ReadLinks())
        {
            if (pattern.EndsWith('*') ? path.StartsWith(pattern[..^1], StringComparison.OrdinalIgnoreCase) : path.Equals(pattern, StringComparison.OrdinalIgnoreCase))
            {
                return url.Replace("*", string.Join('/', path[pattern.TrimEnd('*').Length..].Split('/', '\\').Select(Uri.EscapeDataString)));
            }
        }
        return "";
    }

    private (string, string)[] ReadLinks()
    {
        try
        {
            using JsonDocument? json = FindBlob(EntityHandle.ModuleDefinition, SourceLink) is BlobHandle blob ? JsonDocument.Parse(new MemoryStream(Reader.GetBlobBytes(blob))) : null;
            return json is null ? [] : [.. json.RootElement.GetProperty("documents").EnumerateObject().OrderByDescending(each => each.Name.Length).Select(each => (each.Name, each.Value.GetString() ?? ""))];
        }
        catch (Exception error) when (error is JsonException or KeyNotFoundException or InvalidOperationException)
        {
            return [];
        }
    }
}
