using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.Heap;

/// <summary>Gives each object one path from a root: the shortest from the best kind of root that reaches it.</summary>
internal sealed class RootPaths
{
    public const int Unreached = -1;
    private readonly HeapGraph graph;
    private readonly int[] functionOf, functionOfField;
    private readonly TypeTree tree;

    public RootPaths(HeapGraph graph, int[] functionOf, int[] functionOfField, TypeTree tree)
    {
        (this.graph, this.functionOf, this.functionOfField, this.tree) = (graph, functionOf, functionOfField, tree);
        PlaceOf = LargeArrays.Zeroed<int>(graph.Count);
        Array.Fill(PlaceOf, Unreached);
        int[] queue = LargeArrays.Zeroed<int>(graph.Count);
        foreach (var roots in PlaceRoots().GroupBy(root => root.Rank, root => root.Node).OrderBy(group => group.Key))
        {
            int[] nodes = [.. roots];
            nodes.CopyTo(queue, 0);
            Spread(queue, nodes.Length);
        }
        LargeArrays.Release(queue);
    }

    /// <summary>Each node's place in the tree of types.</summary>
    public int[] PlaceOf { get; }

    /// <summary>The places that have no object on their path.</summary>
    public HashSet<int> RootPlaces { get; } = [0];

    /// <summary>A root has the rank of the group that it is in.</summary>
    private List<(int Node, int Rank)> PlaceRoots()
    {
        List<(int Node, int Rank)> roots = [(graph.Root, 0)];
        PlaceOf[graph.Root] = 0;
        for (int index = 0; index < roots.Count; index++)
        {
            (int node, int rank) = roots[index];
            foreach (int target in graph.ReferencesOf(node))
            {
                if (PlaceOf[target] == Unreached && HeapNames.IsRoot(graph, target))
                {
                    RootPlaces.Add(PlaceOf[target] = Below(PlaceOf[node], target));
                    roots.Add((target, PlaceOf[node] == 0 ? HeapNames.RankOfRoot(HeapNames.NameOf(graph, target)) : HeapNames.RankInGroup(HeapNames.NameOf(graph, target), rank)));
                }
            }
        }
        return roots;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void Spread(int[] queue, int count)
    {
        (int[] placeOf, int[] first, int[] targets, ushort[]? fieldOf) = (PlaceOf, graph.FirstReference, graph.Targets, graph.FieldOf);
        for (int done = 0; done < count; done++)
        {
            int node = queue[done], place = placeOf[node];
            for (int at = first[node], end = first[node + 1]; at < end; at++)
            {
                int target = targets[at];
                if (placeOf[target] == Unreached)
                {
                    placeOf[target] = Below(fieldOf?[at] is > 0 and ushort field ? tree.Step(place, functionOfField[field - 1]) : place, target);
                    if (first[target] < first[target + 1])
                    {
                        queue[count++] = target;
                    }
                }
            }
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private int Below(int place, int node) => functionOf[graph.TypeOf[node]] is >= 0 and int function ? tree.Step(place, function) : place;
}
