using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.NetTrace.Heap;

internal enum RootKind
{
    Stack = 0,
    Finalizer = 1,
    Handle = 2,
}

[Flags]
internal enum RootFlags
{
    Pinning = 1,
    Weak = 2,
    RefCounted = 8,
}

/// <summary>
/// Gathers the events with which the runtime describes its heap during a forced collection. Objects and references come
/// in two numbered series, and only their order says which references are whose.
/// </summary>
internal sealed class HeapCollector(TraceHeader header)
{
    private const int ThreadStaticFlag = 1;
    private readonly HeapObjectEvents objects = new(header.PointerBytes);
    private long lastGcEndTicks = long.MinValue;
    private long lastHeapTicks;
    private bool hasFirstRoots;

    public HeapObjectEvents Objects => objects;
    public TraceProcess? Process { get; private set; }
    public Dictionary<ulong, (string Name, ulong Module)> Types { get; } = [];

    /// <summary>The id of a root on a stack is its frame's method.</summary>
    public List<(ulong Address, RootKind Kind, RootFlags Flags, ulong Id)> Roots { get; } = [];
    public List<(ulong Address, ulong Type, bool IsThreadStatic, string Field)> Statics { get; } = [];
    public List<(ulong Key, ulong Value)> DependentHandles { get; } = [];

    /// <summary>Only the first snapshot of a trace is read.</summary>
    public bool HasLaterSnapshot { get; private set; }

    public bool SawCollectionEnd => lastGcEndTicks >= lastHeapTicks;

    public void EndGc(long ticks) => lastGcEndTicks = Math.Max(lastGcEndTicks, ticks);

    public void Add(in TraceEvent current)
    {
        var reader = new ByteReader(current.Payload);
        EventKind kind = current.Type.Kind;
        if (kind == EventKind.BulkType)
        {
            AddTypes(ref reader);
            return;
        }
        if (kind == EventKind.BulkStatics)
        {
            AddStatics(ref reader, current.Ticks);
            return;
        }
        (uint index, uint count, _) = (reader.U32(), reader.U32(), reader.U16());
        HasLaterSnapshot |= index == 0 && kind switch
        {
            EventKind.BulkNodes => objects.Count > 0,
            EventKind.BulkEdges => objects.References.Count > 0,
            EventKind.BulkRoots => hasFirstRoots,
            _ => DependentHandles.Count > 0,
        };
        if (HasLaterSnapshot || (Process ??= current.Thread.Process) != current.Thread.Process)
        {
            return;
        }
        lastHeapTicks = Math.Max(lastHeapTicks, current.Ticks);
        switch (kind)
        {
            case EventKind.BulkNodes:
                objects.AddNodes(ref reader, index, count);
                break;
            case EventKind.BulkEdges:
                objects.AddEdges(ref reader, index, count);
                break;
            case EventKind.BulkRoots:
                hasFirstRoots = true;
                for (; count > 0; count--)
                {
                    Roots.Add((Pointer(ref reader), (RootKind)reader.U8(), (RootFlags)reader.U32(), Pointer(ref reader)));
                }
                break;
            default:
                for (; count > 0; count--)
                {
                    DependentHandles.Add((Pointer(ref reader), Pointer(ref reader)));
                    Pointer(ref reader);
                }
                break;
        }
        Limits.Check(Roots.Count + (long)DependentHandles.Count, Limits.HeapObjects, "roots");
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private ulong Pointer(ref ByteReader reader) => reader.Unsigned(header.PointerBytes);

    private void AddTypes(ref ByteReader reader)
    {
        for ((uint count, _) = (reader.U32(), reader.U16()); count > 0; count--)
        {
            (ulong id, ulong module) = (reader.U64(), reader.U64());
            reader.Skip(9); // token, flags and element type
            string name = reader.TerminatedUtf16();
            reader.Skip(8L * reader.U32()); // type arguments
            if (name.Length > 0)
            {
                Types[id] = (name, module);
            }
        }
        Limits.Check(Types.Count, Limits.HeapTypes, "types");
    }

    /// <summary>They have no numbers, so those of a later snapshot are told by coming after the first one's end.</summary>
    private void AddStatics(ref ByteReader reader, long ticks)
    {
        if (HasLaterSnapshot || (objects.Count > 0 && SawCollectionEnd && ticks > lastGcEndTicks))
        {
            return;
        }
        for ((uint count, _, _) = (reader.U32(), reader.U64(), reader.U16()); count > 0; count--)
        {
            reader.U64(); // the field's own address
            Statics.Add((reader.U64(), reader.U64(), (reader.U32() & ThreadStaticFlag) != 0, reader.TerminatedUtf16()));
        }
        Limits.Check(Statics.Count, Limits.HeapObjects, "roots");
    }
}
