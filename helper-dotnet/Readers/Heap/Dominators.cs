using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Dotflame.Decoder.Heap;

/// <summary>
/// The dominator tree, by Lengauer and Tarjan's algorithm with path compression. Semi-NCA is simpler, but takes
/// quadratic time on a linked list whose items are also in a dictionary. Nothing recurses, since chains are long.
/// </summary>
internal sealed class Dominators
{
    /// <summary>Side by side, so that a step of a path costs one cache miss.</summary>
    private struct Vertex
    {
        public int Ancestor;

        /// <summary>Its semidominator, and once it is linked the least one on its path.</summary>
        public int Semi;

        /// <summary>The head of its bucket, and once it is linked the node that has that least semidominator.</summary>
        public int Label;
    }

    // All arrays go by depth-first number. The root is 0 and in no bucket, so 0 also ends one.
    private readonly Vertex[] vertices;

    /// <summary>First how many nodes of higher number refer to each, then where those start in the list of sources.</summary>
    private readonly int[] firstSource;

    public Dominators(HeapGraph graph)
    {
        (Node, Dominator) = (LargeArrays.Zeroed<int>(graph.Count), LargeArrays.Zeroed<int>(graph.Count));
        (vertices, firstSource) = (LargeArrays.Zeroed<Vertex>(graph.Count), LargeArrays.Zeroed<int>(graph.Count + 1));
        (int Source, int Target)[] backward = LargeArrays.Zeroed<(int, int)>(graph.FirstReference[^1]);
        (Count, int backwardCount) = Number(graph, numberPlusOne: firstSource, backward);
        Array.Clear(firstSource);
        Solve(GroupSources(backward.AsSpan(0, backwardCount), LargeArrays.Zeroed<int>(backwardCount)));
    }

    /// <summary>How many nodes the root reaches.</summary>
    public int Count { get; }

    /// <summary>The graph's node that has each number.</summary>
    public int[] Node { get; }

    /// <summary>The number of each one's immediate dominator, which is lower than its own.</summary>
    public int[] Dominator { get; }

    /// <summary>Room for a value for each number, which solving has no more use for. New memory is slow to get, and this is not cleared.</summary>
    public Span<int> SpareIntegers => firstSource.AsSpan(0, Count);
    public Span<double> SpareDoubles => MemoryMarshal.Cast<Vertex, double>(vertices.AsSpan())[..Count];

    /// <summary>Walks the graph depth first, and lists the references that lead to a lower number.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private (int Count, int BackwardCount) Number(HeapGraph graph, int[] numberPlusOne, (int, int)[] backward)
    {
        (int[] first, int[] targets, int[] nodes, Vertex[] all) = (graph.FirstReference, graph.Targets, Node, vertices);
        int[] nextReference = Dominator;
        (nodes[0], numberPlusOne[graph.Root], all[0].Ancestor) = (graph.Root, 1, -1);
        nextReference[0] = first[graph.Root];
        (int count, int backwardCount) = (1, 0);
        for (int current = 0; current >= 0;)
        {
            (int at, int end, int next) = (nextReference[current], first[nodes[current] + 1], all[current].Ancestor);
            while (at < end)
            {
                int target = targets[at++];
                int number = numberPlusOne[target] - 1;
                if (number < 0)
                {
                    number = count++;
                    (nodes[number], numberPlusOne[target]) = (target, count);
                    all[number].Ancestor = all[number].Semi = current;
                    if ((nextReference[number] = first[target]) < first[target + 1])
                    {
                        next = number;
                        break;
                    }
                }
                else if (current < number)
                {
                    all[number].Semi = Math.Min(all[number].Semi, current);
                }
                else if (current > number)
                {
                    backward[backwardCount++] = (current, number);
                }
            }
            nextReference[current] = at;
            current = next;
        }
        return (count, backwardCount);
    }

    /// <summary>
    /// Most objects have one referrer, and add nothing to a path's least semidominator. So a source is replaced by its
    /// nearest ancestor that has several, if that is still below the target, and the paths to walk are far fewer.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private int[] GroupSources(Span<(int Source, int Target)> backward, int[] sources)
    {
        (int[] first, int[] nearestJoin, Vertex[] all) = (firstSource, Dominator, vertices);
        foreach ((_, int target) in backward)
        {
            first[target]++;
        }
        nearestJoin[0] = 0;
        for (int node = 1, count = Count; node < count; node++)
        {
            int parent = all[node].Ancestor;
            nearestJoin[node] = first[node] > 0 || all[node].Semi < parent ? node : nearestJoin[parent];
            first[node] += first[node - 1];
        }
        first[Count] = backward.Length;
        foreach ((int source, int target) in backward)
        {
            sources[--first[target]] = nearestJoin[source] > target ? nearestJoin[source] : source;
        }
        return sources;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void Solve(int[] sources)
    {
        (int[] dominator, int[] first, Vertex[] all) = (Dominator, firstSource, vertices);
        for (int node = Count - 1; node > 0; node--)
        {
            ref Vertex vertex = ref all[node];
            // While a node waits in a bucket, its dominator's place holds the next one there.
            for (int waiting = vertex.Label, next; waiting != 0; waiting = next)
            {
                next = dominator[waiting];
                ref Vertex least = ref Evaluate(all, waiting, node);
                dominator[waiting] = least.Semi < node ? ~least.Label : node;
            }
            int semi = vertex.Semi;
            for (int at = first[node], end = first[node + 1]; at < end && semi > 0; at++)
            {
                semi = Math.Min(semi, Evaluate(all, sources[at], node).Semi);
            }
            (vertex.Semi, vertex.Label) = (semi, node);
            if (semi == vertex.Ancestor || semi == 0)
            {
                dominator[node] = semi;
            }
            else
            {
                (dominator[node], all[semi].Label) = (all[semi].Label, node);
            }
        }
        // A complement stands for "the same as that node's".
        for (int node = 1, count = Count; node < count; node++)
        {
            if (dominator[node] < 0)
            {
                dominator[node] = dominator[~dominator[node]];
            }
        }
    }

    /// <summary>Compresses a node's path over the ancestors that have a higher number than <paramref name="unlinked"/>.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static ref Vertex Evaluate(Vertex[] all, int node, int unlinked)
    {
        // On the way up each link is turned around, so that the way down needs no stack.
        int below = 0;
        while (all[node].Ancestor > unlinked)
        {
            int above = all[node].Ancestor;
            all[node].Ancestor = below;
            (below, node) = (node, above);
        }
        ref Vertex upper = ref all[node];
        while (below != 0)
        {
            ref Vertex lower = ref all[below];
            (below, lower.Ancestor) = (lower.Ancestor, upper.Ancestor);
            if (upper.Semi < lower.Semi)
            {
                (lower.Semi, lower.Label) = (upper.Semi, upper.Label);
            }
            upper = ref lower;
        }
        return ref upper;
    }
}
