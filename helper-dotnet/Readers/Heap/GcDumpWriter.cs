using System.Runtime.InteropServices;
using static Dotflame.Decoder.Heap.GcDumpFormat;

namespace Dotflame.Decoder.Heap;

/// <summary>Writes a .gcdump as dotnet-gcdump does, so that every tool reads it.</summary>
internal static class GcDumpWriter
{
    public static void Write(Stream stream, HeapGraph graph, Description process, bool is64Bit = true)
    {
        AddSizeClasses(graph);
        using var writer = new BinaryWriter(stream);
        writer.Write(Magic);
        BeginObject(writer, DumpType, GcDumpFormat.Version, leastReaderVersion: 8);
        BeginObject(writer, GraphType, version: 1, leastReaderVersion: 0);
        WriteGraph(writer, graph);
        byte width = is64Bit ? (byte)1 : (byte)0;
        writer.Write([ByteTag, width, EndTag, width]);
        WriteDetails(writer, graph, process);

        // An empty table of COM objects. A reader finds its end through the table of labels that ends the file.
        writer.Write([RegionTag, 0, 0, 0, 0, NullTag]);
        uint regionEnd = (uint)stream.Position;
        writer.Write(StringTag);
        WriteText(writer, OwnTool);
        writer.Write([EndTag, EndTag]);
        GcDumpDetails.Write(writer, graph);
        uint labels = (uint)stream.Position;
        writer.Write(MemoryMarshal.AsBytes<uint>([1, regionEnd, labels, labels + 8]));
    }

    /// <summary>`dotnet-gcdump report` shows one size for a type, so large objects get a type for each power of ten.</summary>
    private static void AddSizeClasses(HeapGraph graph)
    {
        Dictionary<(int, string), int> classes = [];
        for (int node = 0; node < graph.Count; node++)
        {
            if (graph.SizeOf[node] is > 1000 and uint size)
            {
                (int type, string name) = (graph.TypeOf[node], size switch { < 10_000 => "1K", < 100_000 => "10K", < 1_000_000 => "100K", < 10_000_000 => "1M", < 100_000_000 => "10M", _ => "100M" });
                if (classes.TryAdd((type, name), graph.Types.Count))
                {
                    graph.Types.Add(graph.Types[type] with { Name = $"{graph.Types[type].Name} (Bytes > {name})" });
                }
                graph.TypeOf[node] = classes[(type, name)];
            }
        }
    }

    private static void WriteGraph(BinaryWriter writer, HeapGraph graph)
    {
        var usualSizes = new uint[graph.Types.Count];
        long totalBytes = 0;
        for (int node = graph.Count - 1; node >= 0; node--)
        {
            totalBytes += usualSizes[graph.TypeOf[node]] = graph.SizeOf[node];
        }
        writer.Write(totalBytes);
        writer.Write(graph.Root);
        writer.Write(graph.Types.Count);
        foreach ((int index, HeapType type) in graph.Types.Index())
        {
            WriteText(writer, type.Name);
            writer.Write(usualSizes[index]);
            WriteText(writer, type.Module);
        }

        var blob = new MemoryStream();
        writer.Write(graph.Count);
        for (int node = 0; node < graph.Count; node++)
        {
            Limits.Check(blob.Length, Limits.BufferBytes, "bytes in one piece");
            writer.Write((int)blob.Length);
            PackedNodes.Pack(blob, graph, node, usualSizes[graph.TypeOf[node]]);
        }
        writer.Write((int)blob.Length);
        writer.Write(blob.GetBuffer(), 0, (int)blob.Length);
        writer.Write(graph.Count);
        for (int node = 0; node < graph.Count; node++)
        {
            writer.Write(graph.AddressOf(node));
        }
    }

    private static void WriteDetails(BinaryWriter writer, HeapGraph graph, Description process)
    {
        writer.Write(MemoryMarshal.AsBytes<float>([1, 1])); // average multipliers
        writer.Write([NullTag, NullTag]); // the segments of JavaScript's heap and of .NET's
        WriteText(writer, null); // log
        writer.Write(process.StartedAt?.Ticks ?? 0);
        WriteText(writer, null); // machine
        WriteText(writer, process.Program);
        writer.Write(process.ProcessId ?? 0);
        writer.Write(new byte[16]); // committed bytes and working set
        float[] multipliers = graph.Types.Exists(type => type.Multiplier != 1) ? [.. graph.Types.Select(type => type.Multiplier)] : [];
        writer.Write(multipliers.Length);
        writer.Write(MemoryMarshal.AsBytes(multipliers.AsSpan()));
    }

    private static void BeginObject(BinaryWriter writer, string type, int version, int leastReaderVersion)
    {
        writer.Write([BeginTag, BeginTag, NullTag]);
        writer.Write(version);
        writer.Write(leastReaderVersion);
        WriteText(writer, type);
        writer.Write(EndTag);
    }

    private static void WriteText(BinaryWriter writer, string? text)
    {
        writer.Write(text?.Length ?? -1);
        foreach (char unit in text ?? "")
        {
            ReadOnlySpan<byte> bytes = unit < 0x80 ? [(byte)unit]
                : unit < 0x800 ? [(byte)(0xC0 | unit >> 6), (byte)(0x80 | unit & 0x3F)]
                : [(byte)(0xE0 | unit >> 12), (byte)(0x80 | unit >> 6 & 0x3F), (byte)(0x80 | unit & 0x3F)];
            writer.Write(bytes);
        }
    }
}
