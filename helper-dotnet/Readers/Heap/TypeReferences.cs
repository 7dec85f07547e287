using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.Heap;

/// <summary>Counts the references from each type or root to each type. Those of garbage keep nothing alive, and are left out.</summary>
internal sealed class TypeReferences(int[] functionOf, float[] multipliers)
{
    private const int RecentPairs = 1024;
    private readonly IndexTable pairs = new(Limits.Nodes, "pairs of types");
    private readonly List<double> counts = [];

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public ColumnTable Count(HeapGraph graph, int[] placeOf)
    {
        // A few pairs make nearly all references, and are counted here until another takes their slot.
        var recent = new (int From, int To, int Count)[RecentPairs];
        (int[] typeOf, int[] first, int[] targets) = (graph.TypeOf, graph.FirstReference, graph.Targets);
        for (int node = 0; node < typeOf.Length; node++)
        {
            for (int from = typeOf[node], at = first[node], end = placeOf[node] == RootPaths.Unreached ? at : first[node + 1]; at < end; at++)
            {
                int to = typeOf[targets[at]];
                ref (int From, int To, int Count) slot = ref recent[(from * 37 + to) & (RecentPairs - 1)];
                if (slot.From != from || slot.To != to)
                {
                    Add(slot);
                    slot = (from, to, 0);
                }
                slot.Count++;
            }
        }
        foreach ((int, int, int) slot in recent)
        {
            Add(slot);
        }
        ulong[] keys = pairs.Keys.ToArray();
        return new ColumnTable("heap:references")
            .With("from", Array.ConvertAll(keys, key => (int)(key >> 32)))
            .With("to", Array.ConvertAll(keys, key => (int)key))
            .With("count", counts.ToArray());
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void Add((int From, int To, int Count) types)
    {
        if (types.Count == 0 || functionOf[types.From] < 0 || functionOf[types.To] < 0)
        {
            return;
        }
        int pair = pairs.Intern((ulong)functionOf[types.From] << 32 | (uint)functionOf[types.To]);
        if (pair == counts.Count)
        {
            counts.Add(0);
        }
        counts[pair] += types.Count * (double)multipliers[types.To];
    }
}
