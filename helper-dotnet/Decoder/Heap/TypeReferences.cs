using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Dotflame.Decoder.Heap;

/// <summary>Counts the references from each type or root to each type.</summary>
internal static class TypeReferences
{
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static ColumnTable Count(HeapGraph graph, int[] functionOf, float[] multipliers)
    {
        var pairs = new IndexTable(Limits.Nodes, "pairs of types");
        List<double> counts = [];
        int[] typeOf = graph.TypeOf;
        for (int node = 0; node < typeOf.Length; node++)
        {
            int from = functionOf[typeOf[node]];
            foreach (int target in from < 0 ? [] : graph.ReferencesOf(node))
            {
                int type = typeOf[target];
                if (functionOf[type] < 0)
                {
                    continue;
                }
                int pair = pairs.Intern((ulong)from << 32 | (uint)functionOf[type]);
                if (pair == counts.Count)
                {
                    counts.Add(0);
                }
                CollectionsMarshal.AsSpan(counts)[pair] += multipliers[type];
            }
        }
        ulong[] keys = pairs.Keys.ToArray();
        return new ColumnTable("heap:references")
            .With("from", Array.ConvertAll(keys, key => (int)(key >> 32)))
            .With("to", Array.ConvertAll(keys, key => (int)key))
            .With("count", counts.ToArray());
    }
}
