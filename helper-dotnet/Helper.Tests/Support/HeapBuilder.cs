using Dotflame.Decoder.Heap;
using Dotflame.Decoder.Model;

namespace Dotflame.Decoder.Tests.Support;

/// <summary>A graph of objects, node by node. Node 0 is the root.</summary>
internal sealed class HeapBuilder
{
    private readonly List<HeapType> types = [new(GcDumpFormat.Undefined, null), new("[.NET Roots]", null)];
    private readonly List<(int Type, uint Size, List<int> Targets)> nodes = [(1, 0, [])];

    public int Add(string type, uint size, int? holder, float multiplier = 1)
    {
        var described = new HeapType(type, size == 0 ? null : @"C:\shop\Shop.dll", multiplier);
        if (!types.Contains(described))
        {
            types.Add(described);
        }
        nodes.Add((types.IndexOf(described), size, []));
        if (holder is int from)
        {
            Refer(from, nodes.Count - 1);
        }
        return nodes.Count - 1;
    }

    public void Refer(int from, int to) => nodes[from].Targets.Add(to);

    /// <summary>Most objects refer to near ones, which makes long paths, and some to any.</summary>
    public static HeapBuilder Random(int seed)
    {
        var random = new Random(seed);
        var heap = new HeapBuilder();
        (int count, int typeCount, int reach) = (random.Next(2, 120), random.Next(1, 8), random.Next(1, 20));
        for (int node = 1; node < count; node++)
        {
            heap.Add($"T{random.Next(typeCount)}", (uint)random.Next(1, 500), random.Next(20) == 0 ? null : random.Next(Math.Max(0, node - reach), node));
        }
        for (int extra = random.Next(count * (1 + seed % 3)) / (1 + seed % 4); extra > 0; extra--)
        {
            heap.Refer(random.Next(count), random.Next(count));
        }
        return heap;
    }

    public HeapGraph Build()
    {
        int used = 0;
        return new HeapGraph
        {
            Types = types,
            Root = 0,
            TypeOf = [.. nodes.Select(node => node.Type)],
            SizeOf = [.. nodes.Select(node => node.Size)],
            FirstReference = [0, .. nodes.Select(node => used += node.Targets.Count)],
            Targets = [.. nodes.SelectMany(node => node.Targets)],
            AddressOf = node => 0x1000 * (ulong)node,
        };
    }

    public byte[] ToFile()
    {
        var file = new MemoryStream();
        GcDumpWriter.Write(file, Build(), new Description("gcdump"));
        return file.ToArray();
    }
}
