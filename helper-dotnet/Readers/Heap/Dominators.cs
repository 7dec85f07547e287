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
    }

    // All arrays go by depth-first number. The root is 0 and in no bucket, so 0 also ends one.
    private readonly Vertex[] vertices;

    /// <summary>First how many nodes of higher number refer to each, then where those start in the list of sources.</summary>
    private readonly int[] firstSource;

    /// <summary>The head of each one's bucket, and once it is linked the node that has that least semidominator.</summary>
    private readonly int[] labels;

    public Dominators(int nodeCount)
    {
        (Node, Dominator, labels) = (LargeArrays.Zeroed<int>(nodeCount), LargeArrays.Zeroed<int>(nodeCount), LargeArrays.Zeroed<int>(nodeCount));
        (vertices, firstSource) = (LargeArrays.Zeroed<Vertex>(nodeCount), LargeArrays.Zeroed<int>(nodeCount + 1));
    }

    /// <summary>Getting them takes a quarter of the time, which an idle core can spend while the graph is read.</summary>
    public Dominators WithItsPages()
    {
        LargeArrays.Touch(vertices);
        Array.ForEach([firstSource, Node, Dominator, labels], LargeArrays.Touch);
        return this;
    }

    /// <summary>It calls <paramref name="referencesAreRead"/> before it takes half of its memory.</summary>
    public Dominators Find(HeapGraph graph, Action referencesAreRead)
    {
        (int Source, int Target)[] backward = LargeArrays.Zeroed<(int, int)>(graph.FirstReference[^1]);
        (Count, int backwardCount) = Number(graph, numberPlusOne: firstSource, backward);
        referencesAreRead();
        ListNodes(numberPlusOne: firstSource);
        Array.Clear(firstSource);
        int[] sources = GroupSources(backward.AsSpan(0, backwardCount), LargeArrays.Zeroed<int>(backwardCount));
        LargeArrays.Release(backward);
        Solve(sources);
        return this;
    }

    /// <summary>How many nodes the root reaches.</summary>
    public int Count { get; private set; }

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
        (int[] first, int[] targets, Vertex[] all) = (graph.FirstReference, graph.Targets, vertices);
        // By depth, so that only their beginnings take memory as yet.
        (int[] nextReference, int[] endOfReferences) = (Dominator, Node);
        (nextReference[0], endOfReferences[0], numberPlusOne[graph.Root], all[0].Ancestor) = (first[graph.Root], first[graph.Root + 1], 1, -1);
        (int count, int backwardCount) = (1, 0);
        for (int current = 0, depth = 0; current >= 0;)
        {
            (int at, int end, int next) = (nextReference[depth], endOfReferences[depth], all[current].Ancestor);
            while (at < end)
            {
                int target = targets[at++];
                int number = numberPlusOne[target] - 1;
                if (number < 0)
                {
                    number = count++;
                    numberPlusOne[target] = count;
                    all[number].Ancestor = all[number].Semi = current;
                    if (first[target] < first[target + 1])
                    {
                        (nextReference[depth + 1], endOfReferences[depth + 1], next) = (first[target], first[target + 1], number);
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
            nextReference[depth] = at;
            (depth, current) = (next > current ? depth + 1 : depth - 1, next);
        }
        return (count, backwardCount);
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void ListNodes(int[] numberPlusOne)
    {
        int[] nodes = Node;
        for (int node = 0; node < nodes.Length; node++)
        {
            if (numberPlusOne[node] > 0)
            {
                nodes[numberPlusOne[node] - 1] = node;
            }
        }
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
        (int[] dominator, int[] first, int[] label, Vertex[] all) = (Dominator, firstSource, labels, vertices);
        for (int node = Count - 1; node > 0; node--)
        {
            ref Vertex vertex = ref all[node];
            // While a node waits in a bucket, its dominator's place holds the next one there.
            for (int waiting = label[node], next; waiting != 0; waiting = next)
            {
                next = dominator[waiting];
                dominator[waiting] = Evaluate(all, label, waiting, node) < node ? ~label[waiting] : node;
            }
            int semi = vertex.Semi;
            for (int at = first[node], end = first[node + 1]; at < end && semi > 0; at++)
            {
                semi = Math.Min(semi, Evaluate(all, label, sources[at], node));
            }
            (vertex.Semi, label[node]) = (semi, node);
            if (semi == vertex.Ancestor || semi == 0)
            {
                dominator[node] = semi;
            }
            else
            {
                (dominator[node], label[semi]) = (label[semi], node);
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

    /// <summary>Compresses a node's path over the ancestors that have a higher number than <paramref name="unlinked"/>, and gives its least semidominator.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static int Evaluate(Vertex[] all, int[] label, int node, int unlinked)
    {
        // On the way up each link is turned around, so that the way down needs no stack.
        int below = 0;
        while (all[node].Ancestor > unlinked)
        {
            int above = all[node].Ancestor;
            all[node].Ancestor = below;
            (below, node) = (node, above);
        }
        while (below != 0)
        {
            ref Vertex upper = ref all[node], lower = ref all[below];
            if (upper.Semi < lower.Semi)
            {
                (lower.Semi, label[below]) = (upper.Semi, label[node]);
            }
            (node, below, lower.Ancestor) = (below, lower.Ancestor, upper.Ancestor);
        }
        return all[node].Semi;
    }
}
