using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;
using Dotflame.Decoder.Heap;

namespace Dotflame.Decoder.NetTrace.Heap;

/// <summary>Makes a graph of a trace's heap events. Types and roots are named as dotnet-gcdump names them, so that snapshots of both compare.</summary>
internal sealed partial class HeapGraphBuilder
{
    private readonly HeapCollector heap;
    private readonly HeapObjectEvents objects;
    private readonly IndexTable addresses = new(Limits.HeapObjects, "objects");
    private readonly List<int> objectOfAddress = [];
    private readonly RootNodes roots;

    private HeapGraphBuilder(HeapCollector heap)
    {
        (this.heap, objects, roots) = (heap, heap.Objects, new RootNodes(heap.Objects.Count));
        for (int node = 0; node < objects.Count; node++)
        {
            if (addresses.Intern(objects.Addresses[node]) == objectOfAddress.Count)
            {
                objectOfAddress.Add(node);
            }
        }
    }

    public static HeapGraph Build(HeapCollector heap, InputFile file)
    {
        var builder = new HeapGraphBuilder(heap);
        builder.AddRoots(heap.Process!.Methods.NameMethods([.. heap.Roots.Where(root => root.Kind == RootKind.Stack).Select(root => root.Id)], file));
        return builder.Finish();
    }

    /// <summary>Why the events do not hold the whole heap, or null if they do.</summary>
    public static string? FindGap(EventSink events) => events.Heap switch
    {
        _ when events.Lost.Count > 0 => $"{events.Lost.Count:N0} events were lost",
        { SawCollectionEnd: false } => "the trace stops before the collection ends",
        { Objects.IsWhole: false } => "some of its events were lost",
        { Objects.HasOversizedObject: true } => "an object of over 4 GB counts as 4 GB",
        _ => null,
    };

    private int ObjectAt(ulong address) => addresses.Find(address) is >= 0 and int index ? objectOfAddress[index] : -1;

    private void AddRoots(Dictionary<ulong, string> methodNames)
    {
        foreach ((ulong address, ulong type, bool isThreadStatic, string field) in heap.Statics)
        {
            roots.Hold(ObjectAt(address), RootNodes.Static($"{DescribeType(type).Name}.{field}", isThreadStatic));
        }
        foreach ((ulong address, RootKind kind, RootFlags flags, ulong id) in heap.Roots.Where(root => !root.Flags.HasFlag(RootFlags.Weak)))
        {
            roots.Hold(ObjectAt(address), kind switch
            {
                RootKind.Stack => RootNodes.Local(methodNames.GetValueOrDefault(id)),
                _ when flags.HasFlag(RootFlags.RefCounted) => RootNodes.Other("COM/WinRT Objects"),
                RootKind.Finalizer => RootNodes.Finalizers,
                RootKind.Handle => RootNodes.Other(flags == RootFlags.Pinning ? "pinning Handles" : "strong Handles"),
                _ => RootNodes.Other("other Handles"),
            });
        }
        heap.DependentHandles.ForEach(handle => roots.Depend(ObjectAt(handle.Key), ObjectAt(handle.Value)));
    }

    private HeapType DescribeType(ulong id)
    {
        if (!heap.Types.TryGetValue(id, out (string Name, ulong Module) type))
        {
            return new($"UNKNOWN 0x{id:x}", null);
        }
        string name = Arity().Replace(type.Name, "").Replace('[', '<').Replace(']', '>').Replace("<>", "[]", StringComparison.Ordinal);
        return new(name, heap.Process!.Methods.ModuleName(type.Module) is { Length: > 0 } module ? module + ".dll" : null);
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private HeapGraph Finish()
    {
        int[] plainTypes = [.. objects.TypeIds.Keys.ToArray().Select(id => roots.Intern(DescribeType(id)))];
        int count = objects.Count + roots.Count;
        (int[] typeOf, uint[] sizeOf, int[] first) = (new int[count], new uint[count], new int[count + 1]);
        var targets = new int[objects.References.Count + roots.ReferenceCount];
        objects.Sizes.CopyTo(sizeOf);
        (int used, int next) = (0, 0);
        for (int node = 0; node < objects.Count; node++)
        {
            typeOf[node] = plainTypes[objects.Types[node]];
            for (int end = next + Math.Min(objects.ReferenceCounts[node], objects.References.Count - next); next < end; next++)
            {
                if (ObjectAt(objects.References[next]) is >= 0 and int target)
                {
                    targets[used++] = target;
                }
            }
            if (roots.HandleOf(node) is >= 0 and int handle)
            {
                targets[used++] = handle;
            }
            first[node + 1] = used;
        }
        List<ulong> addressOf = objects.Addresses;
        var graph = new HeapGraph
        {
            Types = roots.Types,
            Root = objects.Count,
            TypeOf = typeOf,
            SizeOf = sizeOf,
            FirstReference = first,
            Targets = targets,
            AddressOf = node => node < addressOf.Count ? addressOf[node] : 0,
        };
        roots.AppendTo(graph);
        return graph;
    }

    [GeneratedRegex(@"`\d+")]
    private static partial Regex Arity();
}
