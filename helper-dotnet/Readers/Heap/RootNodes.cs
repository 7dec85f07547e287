namespace Dotflame.Decoder.Heap;

/// <summary>The nodes of size 0, which come after a graph's objects: the root of all, the groups of roots, and dependent handles. They are named as dotnet-gcdump names them.</summary>
internal sealed class RootNodes
{
    private readonly int objectCount;
    private readonly Dictionary<HeapType, int> typeIndexes = [];
    private readonly List<(int Type, List<int> Targets)> nodes = [];
    private readonly Dictionary<(int Group, string Name), int> groups = [];
    private readonly Dictionary<int, int> handleOfKey = [];

    public RootNodes(int objectCount)
    {
        this.objectCount = objectCount;
        Add("[.NET Roots]");
    }

    public List<HeapType> Types { get; } = [new(GcDumpFormat.Undefined, null)];
    public IEnumerable<int> Keys => handleOfKey.Keys;
    public int Count => nodes.Count;
    public int ReferenceCount => handleOfKey.Count + nodes.Sum(node => node.Targets.Count);

    public static string[] Finalizers => Other("finalizer Handles");

    public static string[] Static(string field, bool isPerThread) => isPerThread ? ["[thread static vars]", $"[thread static var {field}]"] : ["[static vars]", $"[static var {field}]"];

    public static string[] Local(string? method) => method is null ? ["[local vars]"] : ["[local vars]", $"[local var in {method}]"];

    public static string[] Other(string name) => ["[other roots]", $"[{name}]"];

    public int Intern(HeapType type)
    {
        if (typeIndexes.TryAdd(type, Types.Count))
        {
            Types.Add(type);
        }
        return typeIndexes[type];
    }

    /// <summary>An object of -1 is none.</summary>
    public void Hold(int target, string[] path)
    {
        if (target < 0)
        {
            return;
        }
        int group = 0;
        foreach (string name in path)
        {
            if (groups.TryAdd((group, name), nodes.Count))
            {
                nodes[group].Targets.Add(objectCount + Add(name));
            }
            group = groups[(group, name)];
        }
        nodes[group].Targets.Add(target);
    }

    /// <summary>A ConditionalWeakTable's value lives as long as its key, so the key is what holds it.</summary>
    public void Depend(int key, int value)
    {
        if (key >= 0 && value >= 0)
        {
            if (handleOfKey.TryAdd(key, nodes.Count))
            {
                Add("[dependent handle]");
            }
            nodes[handleOfKey[key]].Targets.Add(value);
        }
    }

    /// <summary>The node of a key's dependent handles, or -1.</summary>
    public int HandleOf(int key) => handleOfKey.TryGetValue(key, out int handle) ? objectCount + handle : -1;

    /// <summary>Fills in the rest of a graph whose objects are there.</summary>
    public void AppendTo(HeapGraph graph)
    {
        for (int node = objectCount; node < graph.Count; node++)
        {
            (graph.TypeOf[node], List<int> held) = nodes[node - objectCount];
            held.CopyTo(graph.Targets, graph.FirstReference[node]);
            graph.FirstReference[node + 1] = graph.FirstReference[node] + held.Count;
        }
    }

    private int Add(string name)
    {
        nodes.Add((Intern(new(name, null)), []));
        return nodes.Count - 1;
    }
}
