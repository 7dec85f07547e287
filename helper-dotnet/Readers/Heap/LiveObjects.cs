using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.Heap;

/// <summary>Does to a graph what a full collection would do to its heap.</summary>
internal static class LiveObjects
{
    /// <summary>Uses up <paramref name="graph"/>. Its root for finalizers has every object that awaits one, and keeps only those that nothing else holds.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static HeapGraph Of(HeapGraph graph)
    {
        int finalizers = Array.IndexOf(graph.TypeOf, graph.Types.FindIndex(type => type.Name == RootNodes.Finalizers[^1]), graph.Root);
        int[] numberOf = LargeArrays.Zeroed<int>(graph.Count);
        if (finalizers >= 0)
        {
            numberOf[finalizers] = 1;
        }
        Mark(graph, graph.Root, numberOf);
        if (finalizers >= 0)
        {
            foreach (ref int target in graph.ReferencesOf(finalizers))
            {
                target = numberOf[target] > 0 ? -1 : target;
            }
            Mark(graph, finalizers, numberOf);
        }
        int[] kept = [.. Enumerable.Range(0, graph.Count).Where(node => numberOf[node] > 0)];
        for (int node = 0; node < kept.Length; node++)
        {
            numberOf[kept[node]] = node;
        }
        (int[] first, int used) = (new int[kept.Length + 1], 0);
        for (int node = 0; node < kept.Length; first[++node] = used)
        {
            for (int at = graph.FirstReference[kept[node]]; at < graph.FirstReference[kept[node] + 1]; at++)
            {
                if (graph.Targets[at] >= 0)
                {
                    (graph.Targets[used], graph.FieldOf![used++]) = (numberOf[graph.Targets[at]], graph.FieldOf[at]);
                }
            }
        }
        return graph with
        {
            Root = numberOf[graph.Root],
            TypeOf = Array.ConvertAll(kept, node => graph.TypeOf[node]),
            SizeOf = Array.ConvertAll(kept, node => graph.SizeOf[node]),
            FirstReference = first,
            AddressOf = node => graph.AddressOf(kept[node]),
        };
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private static void Mark(HeapGraph graph, int start, int[] marks)
    {
        marks[start] = 1;
        for (var pending = new Stack<int>([start]); pending.TryPop(out int node);)
        {
            foreach (int target in graph.ReferencesOf(node))
            {
                if (target >= 0 && marks[target]++ == 0)
                {
                    pending.Push(target);
                }
            }
        }
    }
}
