using System.Runtime.CompilerServices;
using Dotflame.Decoder.Heap;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Dumps;

/// <summary>Makes the graph of the heap in a dump or in a copy of a running program. It has the garbage too.</summary>
internal sealed class MemoryHeap
{
    private const int MostUndisposedTypes = 100;

    private readonly ClrRuntime runtime;
    private readonly HeapCursor cursor;
    private readonly CodePlaces places;
    private readonly FieldNames fields;

    /// <summary><paramref name="Context"/> is the object that stands for its load context, if that can unload. Only a delegate has <paramref name="CodeOffset"/>.</summary>
    private sealed record Shape(int Type, uint[] Offsets, ushort[] Fields, int Context, uint CodeOffset);

    public MemoryHeap(ClrRuntime runtime, HeapCursor cursor, SourceTable sources)
    {
        (this.runtime, this.cursor, places) = (runtime, cursor, new CodePlaces(runtime, sources));
        fields = new FieldNames(runtime, places);
        Objects = new ObjectIndex(runtime.Heap, cursor);
        UnreadBytes = cursor.UnreadBytes;
    }

    public ObjectIndex Objects { get; }
    public long UnreadBytes { get; }

    /// <summary>With <paramref name="holdsFinalizable"/>, all that awaits a finalizer is in their queue, as the dead of them would be after a collection.</summary>
    public HeapGraph Build(bool holdsFinalizable, Action<double> progress)
    {
        RootNodes roots = HeapRoots.Read(runtime, Objects, cursor.Types.Select(layout => layout.Type), places);
        // Disposing marks an object so that its finalizer is skipped.
        ClrObject[] undisposed = [.. runtime.Heap.EnumerateFinalizableObjects().Concat(runtime.Heap.EnumerateFinalizerRoots().Select(root => root.Object)).Where(found => !found.Type!.IsFinalizeSuppressed(found))];
        foreach (ClrObject found in holdsFinalizable ? undisposed : [])
        {
            roots.Hold(Objects.At(found), RootNodes.Finalizers);
        }
        progress(0.5);
        Shape[] shapes = [.. cursor.Types.Select(layout => ShapeOf(layout, roots))];
        int count = Objects.Count + roots.Count, room = (int)Math.Min(Objects.MostReferences, Limits.HeapReferences) + roots.ReferenceCount;
        var graph = new HeapGraph
        {
            Types = roots.Types,
            Root = Objects.Count,
            TypeOf = LargeArrays.Zeroed<int>(count),
            SizeOf = LargeArrays.Zeroed<uint>(count),
            FirstReference = LargeArrays.Zeroed<int>(count + 1),
            Targets = LargeArrays.Zeroed<int>(room),
            AddressOf = node => node < Objects.Count ? Objects.AddressOf(node) : 0,
            FieldOf = LargeArrays.Zeroed<ushort>(room),
            Details = new HeapDetails(fields.All, places.All, new HeapFacts(Pins.Find(runtime, cursor, places, Objects.FreeBytes), CountByType(undisposed), FindMakers())),
        };
        AddObjects(graph, shapes, roots);
        roots.AppendTo(graph);
        return graph;
    }

    private Shape ShapeOf(TypeLayout layout, RootNodes roots)
    {
        ClrType type = layout.Type;
        string name = FieldNames.Of(type);
        places.Add(name, type);
        IDataReader memory = runtime.DataTarget.DataReader;
        bool isDelegate = !layout.IsFree && type.BaseType?.Name == "System.MulticastDelegate";
        return new Shape(
            roots.Intern(new HeapType(name, FieldNames.ModuleOf(type) is { Length: > 0 } module ? module + ".dll" : null)),
            layout.Offsets,
            [.. layout.Offsets.Select(offset => fields.At(type, offset))],
            !layout.IsFree && type.IsCollectible ? Objects.At(memory.ReadPointer(type.LoaderAllocatorHandle)) : -1,
            isDelegate && type.GetFieldByName("_methodPtr") is ClrField code ? (uint)(code.Offset + memory.PointerSize) : 0);
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void AddObjects(HeapGraph graph, Shape[] shapes, RootNodes roots)
    {
        (int[] targets, ushort[] fieldOf, int node, int used) = (graph.Targets, graph.FieldOf!, 0, 0);
        var keys = new Queue<int>([.. roots.Keys.Order(), -1]);
        int nextKey = keys.Dequeue();
        for (cursor.Reset(); cursor.MoveNext();)
        {
            if (cursor.Type.IsFree)
            {
                continue;
            }
            (Shape shape, ulong item) = (shapes[cursor.Type.Number], cursor.Address);
            (graph.TypeOf[node], graph.SizeOf[node]) = (shape.Type, (uint)Math.Min(cursor.Size, uint.MaxValue));
            for (uint left = shape.Offsets.Length == 0 ? 0 : cursor.Type.ItemBytes == 0 ? 1 : cursor.Length; left > 0; left--, item += cursor.Type.ItemBytes)
            {
                for (int slot = 0; slot < shape.Offsets.Length; slot++)
                {
                    if (cursor.PointerAt(item + shape.Offsets[slot]) is not 0 and ulong address && Objects.At(address) is >= 0 and int target)
                    {
                        Limits.Check(used + 2, Limits.HeapReferences, "references");
                        // A delegate's first reference is its target.
                        fieldOf[used] = slot == 0 && shape.CodeOffset > 0 ? fields.OfCallback(cursor.PointerAt(item + shape.CodeOffset)) : shape.Fields[slot];
                        targets[used++] = target;
                    }
                }
            }
            if (shape.Context >= 0)
            {
                targets[used++] = shape.Context;
            }
            if (node == nextKey)
            {
                (targets[used++], nextKey) = (roots.HandleOf(node), keys.Dequeue());
            }
            graph.FirstReference[++node] = used;
        }
    }

    private Dictionary<string, string> FindMakers() => cursor.Types.Select(layout => layout.Type).DistinctBy(FieldNames.Of).Where(type => places.All.ContainsKey(FieldNames.Of(type)))
        .Select(type => (Name: FieldNames.Of(type), Maker: places.FindMaker(type))).Where(each => each.Maker is not null).ToDictionary(each => each.Name, each => each.Maker!);

    private List<Undisposed> CountByType(ClrObject[] undisposed) => [.. undisposed.CountBy(found => found.Type!).OrderByDescending(type => type.Value).Take(MostUndisposedTypes)
        .Select(type => new Undisposed(FieldNames.Of(type.Key), type.Value, places.FindMaker(type.Key), type.Key.Fields.Any(MayBeHandle)))];

    private static bool MayBeHandle(ClrInstanceField field) => field.ElementType
        is ClrElementType.Struct or ClrElementType.NativeInt or ClrElementType.NativeUInt or ClrElementType.Pointer or ClrElementType.Int64 or ClrElementType.UInt64;
}
