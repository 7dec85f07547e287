using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.Heap;

/// <summary>
/// Groups a tree of objects by type. An object goes back to an earlier frame of its type if no new type has come
/// since, so that lists and trees collapse while each type keeps exactly the bytes that lie under it.
/// A field is a frame between its holder and its value, and counts as no type.
/// </summary>
internal sealed class TypeTree(CallTree tree, FunctionTable functions)
{
    /// <summary>Deeper objects keep their type, but lie side by side at this depth.</summary>
    public const int MostLevels = 1000;

    private const int RecentSteps = 4096;

    private readonly (int Node, int Function, int Target)[] recent = new (int, int, int)[RecentSteps];
    private readonly IndexTable steps = new(Limits.Nodes, "paths through the heap");
    private readonly List<int> stepTargets = [];
    private (int Depth, int DistinctTypes)[] places = [(0, 0)];

    public bool WasTooDeep { get; private set; }

    public int Parent(int node) => tree.Parent(node);

    public int Frame(int node) => tree.Frame(node);

    /// <summary>Where an object of this type goes, when its holder is at <paramref name="node"/>.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int Step(int node, int function)
    {
        ref (int Node, int Function, int Target) slot = ref recent[(node * 61 + function) & (RecentSteps - 1)];
        if (slot.Node != node || slot.Function != function)
        {
            slot = (node, function, Recall(node, function));
        }
        return slot.Target;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private int Recall(int node, int function)
    {
        int step = steps.Intern((ulong)node << 32 | (uint)function);
        if (step == stepTargets.Count)
        {
            stepTargets.Add(Find(node, function));
        }
        return stepTargets[step];
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private int Find(int node, int function)
    {
        if (functions.All[function].Kind == FunctionKind.Field)
        {
            return Add(node, function, places[node]);
        }
        int earlier = node;
        while (earlier > 0 && tree.Frame(earlier) != function)
        {
            earlier = tree.Parent(earlier);
        }
        if (earlier > 0 && places[earlier].DistinctTypes == places[node].DistinctTypes)
        {
            return earlier;
        }
        if (places[node].Depth == MostLevels)
        {
            WasTooDeep = true;
            return Find(tree.Parent(node), function);
        }
        return Add(node, function, (places[node].Depth + 1, places[node].DistinctTypes + (earlier > 0 ? 0 : 1)));
    }

    private int Add(int node, int function, (int Depth, int DistinctTypes) place)
    {
        int child = tree.Child(node, function);
        if (child >= places.Length)
        {
            Array.Resize(ref places, 2 * child);
        }
        places[child] = place;
        return child;
    }
}
