using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.Heap;

/// <summary>
/// Groups a tree of objects by type. An object goes back to an earlier frame of its type if no new type has come
/// since, so that lists and trees collapse while each type keeps exactly the bytes that lie under it.
/// </summary>
internal sealed class TypeTree(CallTree tree)
{
    /// <summary>Deeper objects keep their type, but lie side by side at this depth.</summary>
    public const int MostLevels = 1000;

    private record struct Place(int Depth, int DistinctTypes, int LastFunction = -1, int LastChild = 0);

    private readonly IndexTable steps = new(Limits.Nodes, "paths through the heap");
    private readonly List<int> stepTargets = [];
    private Place[] places = [new(0, 0)];

    public bool WasTooDeep { get; private set; }

    public int Parent(int node) => tree.Parent(node);

    public int Depth(int node) => places[node].Depth;

    public int Function(int node) => tree.Frame(node);

    /// <summary>Where an object of this type goes, when its holder is at <paramref name="node"/>.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int Step(int node, int function)
    {
        if (places[node].LastFunction != function)
        {
            int step = steps.Intern((ulong)node << 32 | (uint)function);
            if (step == stepTargets.Count)
            {
                stepTargets.Add(Find(node, function));
            }
            (places[node].LastFunction, places[node].LastChild) = (function, stepTargets[step]);
        }
        return places[node].LastChild;
    }

    private int Find(int node, int function)
    {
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
        int child = tree.Child(node, function);
        if (child >= places.Length)
        {
            Array.Resize(ref places, 2 * child);
        }
        places[child] = new Place(places[node].Depth + 1, places[node].DistinctTypes + (earlier > 0 ? 0 : 1));
        return child;
    }
}
