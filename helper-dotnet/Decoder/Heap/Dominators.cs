using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.Heap;

/// <summary>
/// The dominator tree, by Lengauer and Tarjan's algorithm with path compression. Semi-NCA is simpler, but takes
/// quadratic time on a linked list whose items are also in a dictionary. Nothing recurses, since chains are long.
/// </summary>
internal sealed class Dominators
{
    // All arrays go by depth-first number. The root is 0 and in no list, so 0 also ends a list.
    private readonly int[] ancestor;
    private readonly int[] semi;

    /// <summary>Until a node is linked, the head of its bucket. From then on, the node of least semidominator on its path.</summary>
    private readonly int[] label;

    public Dominators(HeapGraph graph)
    {
        (Node, Dominator) = (new int[graph.Count], new int[graph.Count]);
        (ancestor, semi, label) = (new int[graph.Count], new int[graph.Count], new int[graph.Count]);
        var laterSources = new SourceLists(graph);
        Count = Number(graph, laterSources);
        Solve(laterSources);
    }

    /// <summary>How many nodes the root reaches.</summary>
    public int Count { get; }

    /// <summary>The graph's node that has each number.</summary>
    public int[] Node { get; }

    /// <summary>The number of each one's immediate dominator, which is lower than its own.</summary>
    public int[] Dominator { get; }

    /// <summary>For each node, the nodes of higher number that refer to it. Most objects have none.</summary>
    private sealed class SourceLists(HeapGraph graph)
    {
        public readonly int[] First = new int[graph.Count];

        // The pages that stay unused take no memory.
        public readonly (int Source, int Next)[] Links = GC.AllocateUninitializedArray<(int, int)>(graph.FirstReference[^1] + 1);
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private int Number(HeapGraph graph, SourceLists later)
    {
        (int[] first, int[] targets, int[] nextReference) = (graph.FirstReference, graph.Targets, Dominator);
        var numberPlusOne = new int[graph.Count];
        (Node[0], numberPlusOne[graph.Root], ancestor[0]) = (graph.Root, 1, -1);
        nextReference[0] = first[graph.Root];
        (int count, int links) = (1, 0);
        for (int current = 0; current >= 0;)
        {
            (int at, int end, int next) = (nextReference[current], first[Node[current] + 1], ancestor[current]);
            while (at < end)
            {
                int target = targets[at++];
                int number = numberPlusOne[target] - 1;
                if (number < 0)
                {
                    number = count++;
                    (Node[number], numberPlusOne[target]) = (target, count);
                    ancestor[number] = semi[number] = current;
                    if ((nextReference[number] = first[target]) < first[target + 1])
                    {
                        next = number;
                        break;
                    }
                }
                else if (current < number)
                {
                    semi[number] = Math.Min(semi[number], current);
                }
                else if (current > number)
                {
                    later.Links[++links] = (current, later.First[number]);
                    later.First[number] = links;
                }
            }
            nextReference[current] = at;
            current = next;
        }
        return count;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void Solve(SourceLists later)
    {
        int[] dominator = Dominator;
        for (int node = Count - 1; node >= 0; node--)
        {
            // While a node waits in a bucket, its dominator's place holds the next one there.
            for (int waiting = label[node], next; waiting != 0; waiting = next)
            {
                next = dominator[waiting];
                int least = Evaluate(waiting, node);
                dominator[waiting] = semi[least] < node ? least : node;
            }
            int lowest = semi[node];
            for (int link = later.First[node]; link != 0 && lowest > 0; link = later.Links[link].Next)
            {
                lowest = Math.Min(lowest, semi[Evaluate(later.Links[link].Source, node)]);
            }
            (semi[node], label[node]) = (lowest, node);
            if (lowest == ancestor[node] || lowest == 0)
            {
                dominator[node] = lowest;
            }
            else
            {
                (dominator[node], label[lowest]) = (label[lowest], node);
            }
        }
        for (int node = 1; node < Count; node++)
        {
            if (dominator[node] != semi[node])
            {
                dominator[node] = dominator[dominator[node]];
            }
        }
    }

    /// <summary>The node of least semidominator among the ancestors of <paramref name="node"/> above the number <paramref name="unlinked"/>.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private int Evaluate(int node, int unlinked)
    {
        // On the way up each link is turned around, so that the way down needs no stack.
        int below = 0;
        while (ancestor[node] > unlinked)
        {
            int above = ancestor[node];
            ancestor[node] = below;
            (below, node) = (node, above);
        }
        while (below != 0)
        {
            int next = ancestor[below];
            ancestor[below] = ancestor[node];
            if (semi[label[node]] < semi[label[below]])
            {
                label[below] = label[node];
            }
            (node, below) = (below, next);
        }
        return label[node];
    }
}
