namespace Dotflame.Fixtures;

public sealed record RawSection(ushort Type, ushort Version, byte[] Bytes)
{
    public static RawSection Build(ushort type, ushort version, Action<BinaryWriter> write)
    {
        using var stream = new MemoryStream();
        write(new BinaryWriter(stream));
        return new RawSection(type, version, stream.ToArray());
    }
}

/// <summary>Stores sections as one file, or as an index with numbered parts.</summary>
public static class ContainerWriter
{
    private const int FamilyParts = 4;
    private const int SingleFileHeaderBytes = 18;

    public static void Write(string path, IReadOnlyList<RawSection> sections, bool family)
    {
        if (family)
        {
            WriteParts(path, sections);
        }
        using var writer = new BinaryWriter(File.Create(path));
        writer.Write(family ? "MFDTPF"u8 : [0xEE, .. "GDTPF"u8]);
        writer.Write(sections.Count);
        if (!family)
        {
            writer.Write(SingleFileHeaderBytes + sections.Sum(section => (long)section.Bytes.Length));
            foreach (RawSection section in sections)
            {
                writer.Write(section.Bytes);
            }
        }
        foreach ((int index, RawSection section) in sections.Index())
        {
            writer.Write(section.Type);
            writer.Write(section.Version);
            writer.Write((long)section.Bytes.Length);
            if (family)
            {
                writer.Write((ushort)(index % FamilyParts));
            }
        }
        writer.Write(ushort.MaxValue);
    }

    private static void WriteParts(string path, IReadOnlyList<RawSection> sections)
    {
        for (int part = 0; part < FamilyParts; part++)
        {
            using FileStream stream = File.Create($"{path}.{part:D4}");
            for (int index = part; index < sections.Count; index += FamilyParts)
            {
                stream.Write(sections[index].Bytes);
            }
        }
    }
}
