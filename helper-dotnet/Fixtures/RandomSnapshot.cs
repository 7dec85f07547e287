namespace Dotflame.Fixtures;

/// <summary>A seeded tree shaped like a real program's: a few hot paths, a long tail, shared helpers, some recursion.</summary>
public sealed class RandomSnapshot
{
    private const int ThreadCount = 8;
    private const int MaxDepth = 100;
    private const int MaxChildren = 12;
    private const double RecursionChance = 0.04;

    private static readonly string[] Modules =
    [
        "Shop.Api", "Shop.Orders", "Shop.Catalog", "Shop.Billing", "Shop.Storage",
        "System.Private.CoreLib", "System.Linq", "System.Text.Json", "System.Net.Http", "System.Collections",
    ];
    private static readonly string[] Nouns = ["Order", "Price", "Cart", "Buffer", "Token", "Query", "Stream", "Index", "Invoice", "Route", "Header", "Batch", "Stock"];
    private static readonly string[] Roles = ["Service", "Reader", "Writer", "Cache", "Builder", "Parser", "Pool", "Map`2", "Validator", "Source+Enumerator", "Handler"];
    private static readonly string[] Verbs = ["Get", "Find", "Load", "Parse", "Write", "Compute", "Validate", "Merge", "Resolve", "Format", "TryAdd", "Flush"];
    private static readonly string[] Arguments =
    [
        "", "int32", "class System.String", "class System.String,bool", "unsigned int8[],int32,int32",
        "value class System.Threading.CancellationToken", "class System.Collections.Generic.List`1<class System.String>",
    ];

    private readonly Snapshot snapshot = new();
    private readonly Random random;

    private RandomSnapshot(int seed) => random = new Random(seed);

    /// <summary>Exactly <paramref name="nodeCount"/> nodes, the threads' roots included.</summary>
    public static Snapshot Generate(int nodeCount, int seed)
    {
        if (nodeCount < 100)
        {
            throw new FormatException("A generated snapshot needs at least 100 nodes.");
        }
        var generator = new RandomSnapshot(seed);
        generator.AddMethods((int)(3 * Math.Pow(nodeCount, 0.7)));
        int left = nodeCount;
        for (int thread = 0; thread < ThreadCount; thread++)
        {
            int share = thread == ThreadCount - 1 ? left : left / 4;
            generator.AddThread(thread == 0 ? "Main" : $"Worker {thread}", share);
            left -= share;
        }
        return generator.snapshot;
    }

    private string Pick(string[] words) => words[random.Next(words.Length)];

    private void AddMethods(int count)
    {
        var known = new HashSet<string>();
        while (known.Count < count)
        {
            string module = Pick(Modules);
            string space = module == "System.Private.CoreLib" ? "System" : module;
            string frame = $"{module}!{space}.{Pick(Nouns)}{Pick(Roles)}.{Pick(Verbs)}{Pick(Nouns)}({Pick(Arguments)})";
            if (known.Add(frame))
            {
                snapshot.Frames.Add(frame);
            }
        }
    }

    /// <summary>Each node hands its budget of descendants to its children in uneven shares.</summary>
    private void AddThread(string name, int nodeCount)
    {
        var tree = new ThreadTree(name);
        var open = new Stack<(int Node, int Depth, int Descendants)>([(0, 0, nodeCount - 1)]);
        var siblings = new HashSet<int>();
        while (open.TryPop(out var parent))
        {
            siblings.Clear();
            for (int left = parent.Descendants; left > 0;)
            {
                // Near the depth limit the shares become even, which ends every branch within a few levels.
                int size = parent.Depth >= MaxDepth - 6 ? Math.Min(left, parent.Descendants / MaxChildren + 1)
                    : siblings.Count == MaxChildren - 1 ? left
                    : 1 + (int)(left * Math.Pow(random.NextDouble(), parent.Depth < 3 ? 1 : 0.25));
                int frame = parent.Node > 0 && random.NextDouble() < RecursionChance ? tree.Frame[parent.Node] : PopularFrame();
                while (!siblings.Add(frame))
                {
                    frame = random.Next(snapshot.Frames.Count);
                }
                double ownMs = size == 1 || random.NextDouble() < 0.3 ? Math.Pow(1.00001 - random.NextDouble(), -0.85) : 0;
                open.Push((tree.Add(parent.Node, frame, (long)(ownMs * Snapshot.TicksPerMs)), parent.Depth + 1, size - 1));
                left -= size;
            }
        }
        snapshot.Threads.Add(tree);
    }

    private int PopularFrame() => (int)(snapshot.Frames.Count * Math.Pow(random.NextDouble(), 3));
}
