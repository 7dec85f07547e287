namespace Dotflame.Decoder.Dtp;

internal enum SectionType : ushort
{
    Header = 0x0000,
    Metadata = 0x0100,
    OverflowTable = 0x0120,
    Frequency = 0x1000,
    CallTree = 0x1100,
    Totals = 0x1102,
}

internal sealed record Section(SectionType Type, int Version, InputFile File, long Offset, long Length)
{
    public Section Expect(int version) => Version == version ? this : throw new DecodeException(
        $"Section 0x{(int)Type:X4} of this dotTrace snapshot has version {Version} and only version {version} is known; update dotflame, or open the XML that dotTrace's Reporter makes of it (docs/other-profilers.md says how).");

    public byte[] ReadAll() => Read(0, Length);

    public byte[] Read(long start, long length) => length <= Length - start
        ? File.Read(Offset + start, length)
        : throw DecodeException.Damaged($"section 0x{(int)Type:X4} is too short");
}

/// <summary>
/// Finds the sections of a single-file snapshot or of a family. Both begin with their magic and a u32 count of sections. An entry of
/// the table is u16 type, u16 version and u64 size, and FF FF ends it. In a family the table follows at once, each entry adds a u16
/// part number, and a part holds its sections in the table's order. In a single file the table's u64 offset follows, and then the sections.
/// </summary>
internal sealed class DtpContainer : IDisposable
{
    private const int SingleFileHeaderBytes = 18;
    private const int FamilyHeaderBytes = 10;
    private readonly Dictionary<int, InputFile> parts = [];

    private static ReadOnlySpan<byte> FamilyMagic => "MFDTPF"u8;
    private static ReadOnlySpan<byte> SingleFileMagic => [0xEE, 0x47, 0x44, 0x54, 0x50, 0x46];

    public List<Section> Sections { get; } = [];

    public static bool Recognises(ReadOnlySpan<byte> head) => head.StartsWith(FamilyMagic) || head.StartsWith(SingleFileMagic);

    public void Load(InputFile file)
    {
        var head = new ByteReader(file.Read(0, FamilyHeaderBytes));
        bool isFamily = head.Bytes(6).SequenceEqual(FamilyMagic);
        long count = head.U32();
        Limits.Check(count, Limits.Sections, "sections");
        long tableOffset = isFamily ? FamilyHeaderBytes : (long)new ByteReader(file.Read(FamilyHeaderBytes, 8)).U64();
        var table = new ByteReader(file.Read(tableOffset, count * (isFamily ? 14 : 12) + 2));

        var ends = new Dictionary<InputFile, long> { [file] = SingleFileHeaderBytes };
        for (int i = 0; i < count; i++)
        {
            var type = (SectionType)table.U16();
            int version = table.U16();
            ulong length = table.U64();
            InputFile holder = isFamily ? Part(file, table.U16()) : file;
            long offset = ends.GetValueOrDefault(holder);
            if (length > (ulong)(holder.Length - offset))
            {
                throw holder.Truncated();
            }
            Sections.Add(new Section(type, version, holder, offset, (long)length));
            ends[holder] = offset + (long)length;
        }
        if (table.U16() != 0xFFFF || (!isFamily && ends[file] != tableOffset))
        {
            throw DecodeException.Damaged("its table of sections does not add up");
        }
        foreach (InputFile part in parts.Values)
        {
            if (ends[part] != part.Length)
            {
                throw new DecodeException($"{part.Name} is longer than its index says, so it may belong to another snapshot; copy the whole family again.");
            }
        }
    }

    public Section? Find(SectionType type) => Sections.Find(section => section.Type == type);

    public Section Require(SectionType type) => Find(type) ?? throw new DecodeException(
        $"This dotTrace snapshot has no section 0x{(int)type:X4}, so it is damaged or of an unknown kind; profile again in Sampling or Tracing mode.");

    public void Dispose()
    {
        foreach (InputFile part in parts.Values)
        {
            part.Dispose();
        }
    }

    private InputFile Part(InputFile index, int number) =>
        parts.TryGetValue(number, out InputFile? part) ? part : parts[number] = InputFile.Open($"{index.FullPath}.{number:D4}");
}
