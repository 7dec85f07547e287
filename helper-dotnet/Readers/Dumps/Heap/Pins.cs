using Dotflame.Decoder.Heap;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Dumps;

/// <summary>A collection closes a gap by moving the objects after it. So a gap stays because of a pinned object that comes before the next gap.</summary>
internal static class Pins
{
    private const long LeastFreeBytes = 1 << 20;
    private const int MostPins = 20;

    public static List<Pin> Find(ClrRuntime runtime, HeapCursor cursor, CodePlaces places, long freeBytes)
    {
        // The large objects are not moved anyway, and the runtime pins one plain object of its own.
        ClrHandle[] handles = freeBytes < LeastFreeBytes ? [] : [.. runtime.EnumerateHandles().Where(handle => handle.IsPinned && handle.Object.Type?.Name != "System.Object" && runtime.Heap.GetSegmentByAddress(handle.Object) is { IsPinned: false })];
        if (handles.Length == 0)
        {
            return [];
        }
        Dictionary<ulong, string> owners = FindOwners(runtime, cursor, places);
        Dictionary<ulong, ClrHandle> pinned = handles.DistinctBy(handle => handle.Object.Address).ToDictionary(handle => handle.Object.Address);
        List<(string Type, string? Field, long Bytes)> gaps = [];
        (long gap, ulong segmentEnd) = (0, 0);
        for (cursor.Reset(); cursor.MoveNext();)
        {
            if (cursor.Address >= segmentEnd)
            {
                (gap, segmentEnd) = (0, runtime.Heap.GetSegmentByAddress(cursor.Address)!.End);
            }
            if (cursor.Type.IsFree)
            {
                gap = (long)cursor.Size;
            }
            else if (pinned.TryGetValue(cursor.Address, out ClrHandle? handle))
            {
                gaps.Add((FieldNames.Of(cursor.Type.Type), owners.GetValueOrDefault(handle.Address), gap));
                gap = 0;
            }
        }
        return [.. gaps.GroupBy(each => (each.Type, each.Field)).Select(same => new Pin(same.Key.Type, same.Key.Field, same.Count(), same.Sum(each => each.Bytes)))
            .OrderByDescending(pin => pin.FreeBytes).Take(MostPins)];
    }

    /// <summary>By the address of a handle, the field that has it. A GCHandle is that address, with a bit that says it pins.</summary>
    private static Dictionary<ulong, string> FindOwners(ClrRuntime runtime, HeapCursor cursor, CodePlaces places)
    {
        static IEnumerable<(ClrInstanceField Field, int Offset)> Handles(ClrType type) => type.Fields.Where(field => field.IsValueType).SelectMany(field =>
            field.Type?.Name?.Split('<')[0] is "System.Runtime.InteropServices.GCHandle" or "System.Runtime.InteropServices.PinnedGCHandle" ? [(field, field.Offset)]
            : field.Type?.Name == "System.Buffers.MemoryHandle" ? Handles(field.Type).Select(inner => (field, field.Offset + inner.Offset)) : []);
        IDataReader memory = runtime.DataTarget.DataReader;
        Dictionary<ulong, string> owners = [];
        foreach (ClrObject owner in cursor.ObjectsOf(type => Handles(type).Any()))
        {
            foreach ((ClrInstanceField field, int offset) in Handles(owner.Type!))
            {
                owners[cursor.PointerAt(owner.Address + (ulong)(memory.PointerSize + offset)) & ~1UL] = FieldNames.Of(field);
                places.Add(FieldNames.Of(field), field);
            }
        }
        return owners;
    }
}
