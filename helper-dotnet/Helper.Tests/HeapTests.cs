using Dotflame.Decoder.Heap;
using Dotflame.Decoder.Model;

namespace Dotflame.Decoder.Tests;

public sealed class HeapTests : IDisposable
{
    private readonly TempFolder temp = new();

    public void Dispose() => temp.Dispose();

    [Fact]
    public void DominatorsEqualThoseFoundByRemovingEachNode()
    {
        for (int seed = 0; seed < 1500; seed++)
        {
            HeapGraph graph = HeapBuilder.Random(seed).Build();
            HashSet<int> all = Reach(graph, _ => false);
            Dictionary<int, HashSet<int>> lost = all.ToDictionary(node => node, node => all.Except(Reach(graph, other => other == node)).ToHashSet());
            var found = new Dominators(graph.Count).Find(graph, () => { });
            Assert.Equal(all.Order(), found.Node.Take(found.Count).Order());
            for (int number = 1; number < found.Count; number++)
            {
                int node = found.Node[number];
                int nearest = all.Where(other => other != node && lost[other].Contains(node)).MinBy(other => lost[other].Count);
                Assert.Equal((seed, node, nearest), (seed, node, found.Node[found.Dominator[number]]));
            }
        }
    }

    [Fact]
    public void CollapsingKeepsEachTypesOwnAndRetainedBytes()
    {
        for (int seed = 0; seed < 100; seed++)
        {
            HeapBuilder heap = HeapBuilder.Random(seed);
            HeapGraph graph = heap.Build();
            HashSet<int> all = Reach(graph, _ => false);
            Profile profile = Decode(heap);
            foreach (string type in graph.Types.Skip(2).Select(type => type.Name))
            {
                int[] own = [.. all.Where(node => HeapNames.NameOf(graph, node) == type)];
                long retained = own.SelectMany(node => all.Except(Reach(graph, other => other == node))).Distinct().Sum(node => graph.SizeOf[node]);
                var rows = Rows(profile, "retained").Select(row => (Frames: row.Path.Split(';'), row.Bytes)).ToList();
                Assert.Equal(own.Sum(node => graph.SizeOf[node]), rows.Where(row => row.Frames[^1] == type).Sum(row => row.Bytes));
                Assert.Equal(retained, rows.Where(row => row.Frames.Contains(type)).Sum(row => row.Bytes));
            }
        }
    }

    [Fact]
    public void AChainAMillionDeepIsThreeFrames()
    {
        var heap = new HeapBuilder();
        for (int link = 0, last = 0; link < 1_000_000; link++)
        {
            last = heap.Add(link % 2 == 0 ? "Link" : "Box", 10, last);
        }
        Assert.Equal([("Link", 10, 1), ("Link;Box", 5_000_000, 500_000), ("Link;Box;Link", 4_999_990, 499_999)], Rows(Decode(heap), "retained"));
    }

    [Fact]
    public void APathStartsAtTheBestRootAndNeverAtAWeakOne()
    {
        var heap = new HeapBuilder();
        int others = heap.Add("[other roots]", 0, 0);
        (int weak, int dependent) = (heap.Add("[Weak handles]", 0, 0), heap.Add("[Dependent Handles]", 0, others));
        int stack = heap.Add("[local vars]", 0, 0);
        int field = heap.Add("[static var Shop.Cache.<WeakCache>k__BackingField]", 0, heap.Add("[static vars]", 0, 0));
        int cart = heap.Add("Shop.Cart", 24, heap.Add("Shop.Cache", 32, field));
        foreach (int root in new[] { weak, dependent, stack })
        {
            heap.Refer(root, cart);
        }
        heap.Add("Shop.Forgotten", 40, weak);
        Profile profile = Decode(heap);
        const string Cache = "[static vars];[static WeakCache];Shop.Cache";
        Assert.Equal([(Cache, 32, 1), (Cache + ";Shop.Cart", 24, 1), ("[unreachable];Shop.Forgotten", 40, 1)], Rows(profile, "paths"));
        Assert.Equal([("[held from several roots];Shop.Cart", 24, 1), (Cache, 32, 1), ("[unreachable]", 40, 1)], Rows(profile, "retained"));
    }

    [Fact]
    public void ASampledHeapIsScaledAndSaysSo()
    {
        var heap = new HeapBuilder();
        heap.Add("System.Byte[] (Bytes > 1K,NoPtrs,ElemSize=1)", 1000, 0, multiplier: 3);
        heap.Add("System.Byte[] (NoPtrs,ElemSize=1)", 30, 0, multiplier: 50);
        Profile profile = Decode(heap);
        Assert.Equal([("System.Byte[]", 4500, 53)], Rows(profile, "retained"));
        Assert.Equal("heap-sampled", Assert.Single(profile.Warnings).Code);
        Assert.All(profile.OtherMetrics, metric => Assert.True(metric.Info.IsEstimate));
    }

    [Fact]
    public void AHeapThatLacksWhatItRefersToSaysSo()
    {
        var heap = new HeapBuilder();
        int array = heap.Add("Shop.Cart[]", 40_000, 0);
        for (int missing = 0; missing < 5000; missing++)
        {
            heap.Add(GcDumpFormat.Undefined, 0, array);
        }
        Assert.Equal("heap-incomplete", Assert.Single(Decode(heap).Warnings).Code);
    }

    [Fact]
    public void NamesInAnyScriptAndObjectsOfOverTwoGigabytesSurvive()
    {
        var heap = new HeapBuilder();
        heap.Add("Läden.注文𝒳[]", 3_000_000_000, 0);
        Profile profile = Decode(heap);
        Assert.Equal([("Läden.注文𝒳[]", 3e9, 1)], Rows(profile, "paths"));
        Assert.Empty(profile.Warnings);
        Assert.Contains(profile.Functions.All, function => function.Module == "Shop");
    }

    [Fact]
    public void CountsOfEightBytesAreReadToo()
    {
        HeapBuilder heap = HeapBuilder.Random(7);
        (byte[] file, HeapGraph graph) = (heap.ToFile(), heap.Build());
        int nodes = file.AsSpan().IndexOf(BitConverter.GetBytes((long)graph.Count)) + 4;
        int addresses = nodes + 4 * graph.Count + 8 + BitConverter.ToInt32(file, nodes + 4 * graph.Count);
        byte[] wide = [.. file[..nodes], 0, 0, 0, 0, .. file[nodes..addresses], 0, 0, 0, 0, .. file[addresses..]];
        Assert.Equal(Rows(Decode(heap), "paths"), Rows(SnapshotDecoder.Decode(temp.Write("wide", wide), _ => { }), "paths"));
    }

    [Fact]
    public void EveryCutAndAlteredByteGivesAResultOrAClearError() => Damage.AssertSurvived(HeapBuilder.Random(3).ToFile(), temp);

    [Fact]
    public void AnAlteredSizeIsNoticed()
    {
        var heap = new HeapBuilder();
        heap.Add("Shop.Cart", 0x334, 0);
        byte[] file = heap.ToFile();
        file[file.AsSpan().IndexOf("Shop.Cart"u8) + "Shop.Cart".Length + 1] = 0x22;
        Assert.Equal("heap-damaged", Assert.Single(SnapshotDecoder.Decode(temp.Write("altered", file), _ => { }).Warnings).Code);
    }

    private Profile Decode(HeapBuilder heap) => SnapshotDecoder.Decode(temp.Write("heap.gcdump", heap.ToFile()), _ => { });

    private static List<(string Path, double Bytes, uint Count)> Rows(Profile profile, string metric)
    {
        MetricRows rows = profile.OtherMetrics.Single(each => each.Info.Id == metric).Rows;
        string PathTo(int node) => node == 0 ? "" : $"{PathTo(profile.Tree.Parent(node))};{profile.Functions.All[profile.Tree.Frame(node)].Name}";
        return [.. rows.Node.Select((node, row) => (PathTo(node)[1..], rows.Weight[row], rows.Count[row])).OrderBy(row => row.Item1, StringComparer.Ordinal)];
    }

    private static HashSet<int> Reach(HeapGraph graph, Func<int, bool> isRemoved)
    {
        HashSet<int> reached = [];
        for (Stack<int> pending = new([graph.Root]); pending.TryPop(out int node);)
        {
            if (!isRemoved(node) && reached.Add(node))
            {
                Array.ForEach(graph.ReferencesOf(node).ToArray(), pending.Push);
            }
        }
        return reached;
    }
}
