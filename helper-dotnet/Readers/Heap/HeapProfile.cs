using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.Heap;

/// <summary>
/// Turns a graph of objects into two trees of types, by dominators and by paths from the roots. The objects themselves
/// never leave the decoder, so the size of a heap does not matter to any later question.
/// </summary>
internal sealed class HeapProfile
{
    private static readonly MetricInfo Retained = new("retained", "Retained bytes", "bytes", "inuse_space") { Counts = "objects" };
    private static readonly MetricInfo Paths = Retained with { Id = "paths", Label = "Bytes by path from a root" };

    private readonly Profile profile;
    private readonly HeapGraph graph;
    private readonly TypeTree tree;
    private readonly int[] functionOf, functionOfField;
    private readonly float[] multipliers;
    private readonly Sums byDominator = new();

    /// <summary>No type retains what is unreachable, so among the dominators this frame has no types under it.</summary>
    private readonly int unreachable;
    private readonly int sharedFunction;

    private HeapProfile(Profile profile, HeapGraph graph)
    {
        (this.profile, this.graph, tree) = (profile, graph, new TypeTree(profile.Tree, profile.Functions));
        functionOf = HeapNames.FunctionsOfTypes(graph, profile.Functions);
        functionOfField = [.. graph.Details?.Fields.Select(field => profile.Functions.Intern(new(field.Module, field.Name, field.Signature, FunctionKind.Field))) ?? []];
        multipliers = [.. graph.Types.Select(type => type.Multiplier)];
        unreachable = tree.Step(0, profile.Functions.Special(HeapNames.Unreachable));
        sharedFunction = profile.Functions.Special(HeapNames.Shared);
    }

    /// <summary>Returns the bytes that no root reaches. To save memory, it takes its steps in turn and uses up the graph.</summary>
    public static long AddTo(Profile profile, HeapGraph graph, Action<double> progress, bool savesMemory = false)
    {
        CutWeakRoots(graph, graph.Root, levels: 2);
        var heap = new HeapProfile(profile, graph);
        heap.AddDetails();
        heap.Build(progress, savesMemory);
        return (long)heap.byDominator.BytesAt(heap.unreachable);
    }

    private void AddDetails()
    {
        if (graph.Details is not HeapDetails details)
        {
            return;
        }
        profile.HeapFacts = details.Facts;
        // A finding may lead to the method that makes some objects, or to the field of a pinning handle, which are no frames of the heap.
        IEnumerable<(string Name, int Function)> named = graph.Types.Select(type => HeapNames.WithoutSizeClass(type.Name)).Zip(functionOf)
            .Concat(details.Fields.Select(field => field.Name).Zip(functionOfField))
            .Concat(details.Facts.Undisposed.Select(each => each.MadeIn).Concat(details.Facts.Pins.Select(pin => pin.Field)).Concat(details.Facts.Makers?.Values.ToArray() ?? []).OfType<string>()
                .Select(name => (name, profile.Functions.Intern(new("", name, "", FunctionKind.Field)))));
        foreach ((string name, int function) in named)
        {
            if (function >= 0 && details.Places.TryGetValue(name, out SourcePlace? place))
            {
                profile.Sources.AddPlace(function, place.File, place.Line, place.EndLine);
            }
        }
    }

    /// <summary>A weak handle keeps nothing alive.</summary>
    private static void CutWeakRoots(HeapGraph graph, int group, int levels)
    {
        foreach (int node in graph.ReferencesOf(group).ToArray().Where(node => HeapNames.IsRoot(graph, node)).Distinct())
        {
            if (HeapNames.IsWeakRoot(HeapNames.NameOf(graph, node)))
            {
                graph.ReferencesOf(node).Fill(graph.Root);
            }
            else if (levels > 1)
            {
                CutWeakRoots(graph, node, levels - 1);
            }
        }
    }

    private void Build(Action<double> progress, bool savesMemory)
    {
        // Only one of these at a time adds to the tree of types.
        Task<(RootPaths, Sums)> findingPaths = Task.Run(FindPaths);
        Task<ColumnTable> counting = findingPaths.ContinueWith(found => new TypeReferences(functionOf, multipliers).Count(graph, found.GetAwaiter().GetResult().Item1.PlaceOf), TaskScheduler.Default);
        if (savesMemory)
        {
            findingPaths.GetAwaiter().GetResult();
            LargeArrays.Release(graph.FieldOf ?? []);
        }
        Dominators dominators = (graph.Unsolved?.GetAwaiter().GetResult() ?? new(graph.Count)).Find(graph, () =>
        {
            if (savesMemory)
            {
                counting.GetAwaiter().GetResult();
                Array.ForEach([graph.FirstReference, graph.Targets], LargeArrays.Release);
            }
        });
        progress(0.6);
        Task<LargestInstances> ranking = Task.Run(() => FindLargest(dominators));
        (RootPaths paths, Sums byPath) = findingPaths.GetAwaiter().GetResult();
        SumByDominator(dominators, paths);
        progress(0.9);

        int thread = profile.Threads.Count;
        profile.Threads.Add(new ProfileThread("heap", "Heap", Role: null));
        bool isEstimate = multipliers.Any(multiplier => multiplier > 1);
        profile.OtherMetrics.InsertRange(0, [(Retained with { IsEstimate = isEstimate }, byDominator.ToRows(thread)), (Paths with { IsEstimate = isEstimate }, byPath.ToRows(thread))]);
        profile.Tables.AddRange(counting.GetAwaiter().GetResult(), ranking.GetAwaiter().GetResult().ToTable(graph, paths.PlaceOf));
        if (tree.WasTooDeep)
        {
            profile.Warnings.Add(new("heap-too-deep", $"Some objects lie under more than {TypeTree.MostLevels:N0} levels of types and are drawn side by side there, so those types retain more than is shown; go by own bytes."));
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void SumByDominator(Dominators dominators, RootPaths paths)
    {
        (int[] nodes, int[] dominatorOf, int[] typeOf, uint[] sizeOf) = (dominators.Node, dominators.Dominator, graph.TypeOf, graph.SizeOf);
        var isRootPlace = new bool[profile.Tree.Count];
        foreach (int place in paths.RootPlaces)
        {
            isRootPlace[place] = true;
        }
        bool[] isField = [.. profile.Functions.All.Select(function => function.Kind == FunctionKind.Field)];
        int PlaceUnder(int place, int byPath, int function)
        {
            int above = tree.Parent(byPath);
            if (place < isRootPlace.Length && isRootPlace[place])
            {
                // The runtime holds each static's value in an array too, so the field dominates nothing. It is the better name.
                return isRootPlace[above] ? byPath : tree.Step(tree.Step(place, sharedFunction), function);
            }
            // Where its dominator is of the type that holds it on its path, the field between them is the same.
            bool isInField = isField[tree.Frame(above)] && tree.Frame(tree.Parent(above)) == tree.Frame(place);
            return tree.Step(isInField ? tree.Step(place, tree.Frame(above)) : place, function);
        }
        // Objects on one path nearly always have their dominators in one place too. No object's place is 0.
        var recent = new (int Above, int Place)[profile.Tree.Count];
        int[] placeByPath = paths.PlaceOf;
        Span<int> places = dominators.SpareIntegers;
        places[0] = 0;
        for (int number = 1; number < places.Length; number++)
        {
            int node = nodes[number];
            int type = typeOf[node];
            int place = places[dominatorOf[number]];
            if (functionOf[type] >= 0)
            {
                ref (int Above, int Place) known = ref recent[placeByPath[node]];
                if (known.Above != place || known.Place == 0)
                {
                    known = (place, PlaceUnder(place, placeByPath[node], functionOf[type]));
                }
                place = known.Place;
            }
            byDominator.Add(places[number] = place, sizeOf[node], multipliers[type]);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private (RootPaths, Sums) FindPaths()
    {
        var paths = new RootPaths(graph, functionOf, functionOfField, tree);
        (Sums sums, int[] placeOf, int[] typeOf, uint[] sizeOf) = (new(), paths.PlaceOf, graph.TypeOf, graph.SizeOf);
        for (int node = 0; node < placeOf.Length; node++)
        {
            (int type, int place) = (typeOf[node], placeOf[node]);
            if (place == RootPaths.Unreached)
            {
                place = functionOf[type] < 0 ? unreachable : tree.Step(unreachable, functionOf[type]);
                byDominator.Add(unreachable, sizeOf[node], multipliers[type]);
            }
            sums.Add(place, sizeOf[node], multipliers[type]);
        }
        return (paths, sums);
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private LargestInstances FindLargest(Dominators dominators)
    {
        var largest = new LargestInstances(profile.Functions.All.Count);
        Span<double> below = dominators.SpareDoubles;
        below.Clear();
        for (int number = below.Length - 1; number > 0; number--)
        {
            int node = dominators.Node[number];
            (int type, uint size) = (graph.TypeOf[node], graph.SizeOf[node]);
            below[dominators.Dominator[number]] += below[number] + size * (double)multipliers[type];
            if (size > 0 && functionOf[type] >= 0)
            {
                // In a sampled heap, what lies below stands for all the objects that this one stands for.
                largest.Offer(functionOf[type], node, size + below[number] / multipliers[type]);
            }
        }
        return largest;
    }

    private sealed class Sums
    {
        private (double Bytes, double Objects)[] byPlace = [];

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Add(int place, uint size, double multiplier)
        {
            if (place >= byPlace.Length)
            {
                Array.Resize(ref byPlace, 2 * place + 1);
            }
            byPlace[place].Bytes += size * multiplier;
            byPlace[place].Objects += size > 0 ? multiplier : 0;
        }

        public double BytesAt(int place) => byPlace.ElementAtOrDefault(place).Bytes;

        public MetricRows ToRows(int thread)
        {
            var rows = new MetricRows();
            for (int place = 0; place < byPlace.Length; place++)
            {
                if (byPlace[place].Bytes > 0)
                {
                    rows.Add(place, thread, Math.Round(byPlace[place].Bytes), (uint)Math.Round(byPlace[place].Objects));
                }
            }
            return rows;
        }
    }
}
