using System.Runtime.InteropServices;
using static Dotflame.Decoder.Heap.GcDumpFormat;

namespace Dotflame.Decoder.Heap;

/// <summary>Decodes a .gcdump of dotnet-gcdump, dotnet-monitor, PerfView or dotflame.</summary>
internal static class GcDumpReader
{
    private const int OldestVersion = 9;
    private const int TypeNameOffset = 39;
    private const int GcdumpNodeCap = 10_000_000;

    public static bool Recognises(ReadOnlySpan<byte> head) =>
        head.StartsWith(Magic) && head.Length > TypeNameOffset && head[TypeNameOffset..].StartsWith("GCHeapDump"u8);

    public static Profile Read(InputFile file, Action<double> progress)
    {
        var profile = new Profile("gcdump");
        profile.Description.PayloadType = "heap";
        HeapGraph graph = ReadGraph(file, profile);
        // So that the packed nodes' memory is used again.
        GC.Collect();
        progress(0.2);
        HeapProfile.AddTo(profile, graph, done => progress(0.2 + 0.8 * done));
        profile.Sources.AddTo(profile);
        return profile;
    }

    /// <summary>The process's details, and the doubts about the file, go into the profile.</summary>
    public static HeapGraph ReadGraph(InputFile file, Profile profile)
    {
        var reader = new SerializedReader(file) { Position = Magic.Length };
        RequireKnownVersion(reader);
        long statedBytes = reader.I64();
        int root = reader.I32();
        (List<HeapType> types, List<uint> usualSizes) = ReadTypes(reader);

        int count = reader.Count(itemBytes: 12);
        Limits.Check(count, Limits.HeapObjects, "objects");
        int countBytes = HasNarrowCounts(reader, count, file.Length) ? 4 : 8;
        int[] offsets = LargeArrays.Zeroed<int>(count + 1);
        file.Fill(reader.Position + countBytes - 4, MemoryMarshal.AsBytes(offsets.AsSpan(0, count)));
        reader.Position += countBytes - 4 + 4L * count;
        int blobBytes = reader.Count(itemBytes: 1);
        long blobOffset = reader.Position;
        reader.Position += blobBytes;
        if (reader.I32() != count || (uint)root >= (uint)count)
        {
            throw DecodeException.Damaged("its tables of objects do not agree");
        }
        long addressesOffset = reader.Position + countBytes - 4;
        reader.Position = addressesOffset + 8L * count;
        bool wasCapped = ReadDetails(reader, types, profile, count);

        Limits.Check(blobBytes, Limits.BufferBytes, "bytes in one piece");
        // Another core reads the fields meanwhile. A reference takes at least a byte.
        long detailsOffset = reader.Position + 2;
        var readingFields = Task.Run(() => GcDumpDetails.Read(file, detailsOffset, Math.Min(blobBytes, Limits.HeapReferences)));
        Task<Dominators> preparing = readingFields.ContinueWith(_ => new Dominators(count).WithItsPages(), TaskScheduler.Default);
        byte[] blob = LargeArrays.Zeroed<byte>(blobBytes);
        file.Fill(blobOffset, blob);
        (int[] typeOf, uint[] sizeOf, int[] targets) = PackedNodes.Unpack(blob, offsets, [.. usualSizes]);
        var graph = new HeapGraph
        {
            Types = types,
            Root = root,
            TypeOf = typeOf,
            SizeOf = sizeOf,
            FirstReference = offsets,
            Targets = targets,
            Unsolved = preparing,
            AddressOf = node => BitConverter.ToUInt64(file.Read(addressesOffset + 8L * node, 8)),
        };
        (graph.Details, graph.FieldOf, int withField) = readingFields.GetAwaiter().GetResult();
        if (graph.Details is not null && withField != offsets[^1])
        {
            throw GcDumpDetails.Damaged;
        }
        profile.Memory = graph.Details?.Memory;
        HeapWarnings.AboutDump(profile, graph, statedBytes, wasCapped);
        return graph;
    }

    private static void RequireKnownVersion(SerializedReader reader)
    {
        (_, int version, int leastReaderVersion) = reader.BeginObject().GetValueOrDefault();
        if (version < OldestVersion || leastReaderVersion > GcDumpFormat.Version)
        {
            throw new DecodeException($"This heap snapshot has format version {version} and only versions {OldestVersion} and {GcDumpFormat.Version} can be read; open it in PerfView, or take it again with dotflame record --heap.");
        }
        if (reader.BeginObject() is not (GraphType, _, int leastGraphReader))
        {
            throw DecodeException.Damaged("it does not start with a graph of objects");
        }
        if (leastGraphReader > 0)
        {
            throw new DecodeException("This heap snapshot is of a .NET Native program, and its type names are in the program's symbol files; open it in PerfView.");
        }
    }

    private static (List<HeapType>, List<uint>) ReadTypes(SerializedReader reader)
    {
        int count = reader.Count(itemBytes: 12);
        Limits.Check(count, Limits.HeapTypes, "types");
        (List<HeapType> types, List<uint> usualSizes) = ([], []);
        while (types.Count < count)
        {
            string name = reader.Text() ?? "";
            usualSizes.Add((uint)reader.I32());
            types.Add(new HeapType(name, reader.Text()));
        }
        return (types, usualSizes);
    }

    /// <summary>A "very large" graph has counts of 8 bytes and no mark that says so. The count comes again after the nodes.</summary>
    private static bool HasNarrowCounts(SerializedReader reader, int count, long fileBytes)
    {
        long start = reader.Position;
        bool mayBeWide = reader.I32() == 0;
        reader.Position = start + 4L * count;
        long blobBytes = (uint)reader.I32();
        reader.Position += blobBytes;
        bool repeatsCount = reader.Position + 4 <= fileBytes && reader.I32() == count;
        reader.Position = start;
        return repeatsCount || !mayBeWide;
    }

    /// <summary>Reads what follows the graph, and returns whether its tool stopped at a limit.</summary>
    private static bool ReadDetails(SerializedReader reader, List<HeapType> types, Profile profile, int nodeCount)
    {
        if (reader.Accept(ByteTag))
        {
            reader.U8(); // 64 bits or not
        }
        reader.Expect(EndTag);
        reader.U8(); // the same again
        reader.F32(); // average multiplier of counts
        float averageMultiplier = reader.F32();
        SkipHeapInfos(reader);
        string log = reader.Text() ?? "";
        long ticks = reader.I64();
        reader.Text(); // machine
        profile.Description.ProcessName = reader.Text();
        profile.Description.ProcessId = reader.I32() is > 0 and int id ? (uint)id : null;
        reader.Position += 16; // committed bytes and working set

        int multiplierCount = reader.Count(itemBytes: 4);
        for (int type = 0; type < Math.Max(types.Count, multiplierCount); type++)
        {
            float multiplier = type < multiplierCount ? reader.F32() : multiplierCount == 0 ? averageMultiplier : 1;
            // A type of which nothing was kept has 0 or no number at all.
            if (type < types.Count && multiplier is > 1 and <= Limits.HeapObjects)
            {
                types[type] = types[type] with { Multiplier = multiplier };
            }
        }

        string? tool = ReadTool(reader);
        // Other tools write local time, without its zone.
        if (tool == OwnTool && ticks > 0 && ticks < DateTime.MaxValue.Ticks)
        {
            profile.Description.StartedAt = new DateTime(ticks, DateTimeKind.Utc);
        }
        return (tool == "dotnet-gcdump" && nodeCount >= GcdumpNodeCap) || log.Contains("exceeded the maximum number of node", StringComparison.Ordinal);
    }

    private static void SkipHeapInfos(SerializedReader reader)
    {
        // JavaScript's has no fields.
        if (!reader.Accept(NullTag))
        {
            reader.BeginObject();
            reader.Expect(EndTag);
        }
        if (reader.Accept(NullTag))
        {
            return;
        }
        reader.BeginObject();
        reader.I64();
        for (int segments = reader.Count(itemBytes: 48), version = 0; segments > 0; segments--)
        {
            version = reader.BeginObject()?.Version ?? version;
            reader.Position += version >= 1 ? 56 : 48;
            reader.Expect(EndTag);
        }
        reader.Expect(EndTag);
    }

    /// <summary>It follows PerfView's table of COM objects, which other tools leave empty.</summary>
    private static string? ReadTool(SerializedReader reader)
    {
        if (!reader.Accept(RegionTag))
        {
            return null;
        }
        reader.I32();
        return reader.Accept(NullTag) && reader.Accept(StringTag) ? reader.Text() : null;
    }
}
