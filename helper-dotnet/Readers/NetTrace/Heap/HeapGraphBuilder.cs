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
    private readonly List<HeapType> types = [new(GcDumpFormat.Undefined, null)];
    private readonly Dictionary<HeapType, int> typeIndexes = [];

    /// <summary>The nodes of size 0, which come after the objects. The first is the root of all.</summary>
    private readonly List<(int Type, List<int> Targets)> extras = [];
    private readonly Dictionary<(int Group, string Name), int> groups = [];
    private readonly Dictionary<int, int> dependentHandleOfKey = [];

    private HeapGraphBuilder(HeapCollector heap)
    {
        (this.heap, objects) = (heap, heap.Objects);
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

    private int Intern(HeapType type)
    {
        if (typeIndexes.TryAdd(type, types.Count))
        {
            types.Add(type);
        }
        return typeIndexes[type];
    }

    private int AddExtra(string name)
    {
        extras.Add((Intern(new(name, null)), []));
        return extras.Count - 1;
    }

    private void Hold(ulong address, params ReadOnlySpan<string> path)
    {
        int target = ObjectAt(address);
        if (target < 0)
        {
            return;
        }
        int group = 0;
        foreach (string name in path)
        {
            if (groups.TryAdd((group, name), extras.Count))
            {
                extras[group].Targets.Add(objects.Count + AddExtra(name));
            }
            group = groups[(group, name)];
        }
        extras[group].Targets.Add(target);
    }

    private void AddRoots(Dictionary<ulong, string> methodNames)
    {
        AddExtra("[.NET Roots]");
        foreach ((ulong address, ulong type, bool isThreadStatic, string field) in heap.Statics)
        {
            Hold(address, isThreadStatic ? "[thread static vars]" : "[static vars]", $"[static var {DescribeType(type).Name}.{field}]");
        }
        foreach ((ulong address, RootKind kind, RootFlags flags, ulong id) in heap.Roots.Where(root => !root.Flags.HasFlag(RootFlags.Weak)))
        {
            Hold(address, kind switch
            {
                RootKind.Stack => methodNames.TryGetValue(id, out string? method) ? ["[local vars]", $"[local var in {method}]"] : ["[local vars]"],
                _ when flags.HasFlag(RootFlags.RefCounted) => ["[other roots]", "[COM/WinRT Objects]"],
                RootKind.Finalizer => ["[other roots]", "[finalizer Handles]"],
                RootKind.Handle => ["[other roots]", flags == RootFlags.Pinning ? "[pinning Handles]" : "[strong Handles]"],
                _ => ["[other roots]", "[other Handles]"],
            });
        }
        // A ConditionalWeakTable's value lives as long as its key, so the key is what holds it.
        foreach ((int key, int value) in heap.DependentHandles.Select(handle => (ObjectAt(handle.Key), ObjectAt(handle.Value))))
        {
            if (key >= 0 && value >= 0)
            {
                if (dependentHandleOfKey.TryAdd(key, extras.Count))
                {
                    AddExtra("[dependent handle]");
                }
                extras[dependentHandleOfKey[key]].Targets.Add(value);
            }
        }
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

    /// <summary>`dotnet-gcdump report` shows one size for a type, so large objects get a type for each power of ten.</summary>
    private int WithSizeClass(int type, uint size)
    {
        string sizeClass = size switch { < 10_000 => "1K", < 100_000 => "10K", < 1_000_000 => "100K", < 10_000_000 => "1M", < 100_000_000 => "10M", _ => "100M" };
        return Intern(types[type] with { Name = $"{types[type].Name} (Bytes > {sizeClass})" });
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private HeapGraph Finish()
    {
        int[] plainTypes = [.. objects.TypeIds.Keys.ToArray().Select(id => Intern(DescribeType(id)))];
        int count = objects.Count + extras.Count;
        (int[] typeOf, uint[] sizeOf, int[] first) = (new int[count], new uint[count], new int[count + 1]);
        var targets = new int[objects.References.Count + dependentHandleOfKey.Count + extras.Sum(extra => extra.Targets.Count)];
        objects.Sizes.CopyTo(sizeOf);
        (int used, int next) = (0, 0);
        for (int node = 0; node < objects.Count; node++)
        {
            int type = plainTypes[objects.Types[node]];
            typeOf[node] = sizeOf[node] > 1000 ? WithSizeClass(type, sizeOf[node]) : type;
            for (int end = next + Math.Min(objects.ReferenceCounts[node], objects.References.Count - next); next < end; next++)
            {
                if (ObjectAt(objects.References[next]) is >= 0 and int target)
                {
                    targets[used++] = target;
                }
            }
            if (dependentHandleOfKey.TryGetValue(node, out int handle))
            {
                targets[used++] = objects.Count + handle;
            }
            first[node + 1] = used;
        }
        for (int node = objects.Count; node < count; node++)
        {
            (typeOf[node], List<int> held) = extras[node - objects.Count];
            held.CopyTo(targets, used);
            first[node + 1] = used += held.Count;
        }
        List<ulong> addressOf = objects.Addresses;
        return new HeapGraph
        {
            Types = types,
            Root = objects.Count,
            TypeOf = typeOf,
            SizeOf = sizeOf,
            FirstReference = first,
            Targets = targets,
            AddressOf = node => node < addressOf.Count ? addressOf[node] : 0,
        };
    }

    [GeneratedRegex(@"`\d+")]
    private static partial Regex Arity();
}
