using System.Runtime.InteropServices;
using System.Text.Json.Nodes;
using Dotflame.Decoder.Heap;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Dumps;

/// <summary>The live strings that are there more than once, and the live collections that use under a quarter of their room.</summary>
internal sealed class Waste
{
    private const int MostRows = 50;

    private readonly ClrRuntime runtime;
    private readonly HeapCursor cursor;
    private readonly HeapGraph graph;

    /// <summary>For each object, a field that refers to it.</summary>
    private readonly ushort[] heldIn;
    private readonly int[] holderOf;

    private record struct Group(int Count, long Bytes, int Example);

    public Waste(ClrRuntime runtime)
    {
        (this.runtime, cursor) = (runtime, new HeapCursor(runtime.Heap));
        graph = LiveObjects.Of(new MemoryHeap(runtime, cursor, new SourceTable()).Build(holdsFinalizable: false, _ => { }));
        (heldIn, holderOf) = (new ushort[graph.Count], new int[graph.Count]);
        for (int node = 0; node < graph.Count; node++)
        {
            for (int at = graph.FirstReference[node]; at < graph.FirstReference[node + 1]; at++)
            {
                (heldIn[graph.Targets[at]], holderOf[graph.Targets[at]]) = (Math.Max(heldIn[graph.Targets[at]], graph.FieldOf![at]), node);
            }
        }
    }

    public JsonObject Find() => new() { ["strings"] = Describe(FindDuplicates(), ObjectValues.Quote), ["collections"] = Describe(FindSparse(), example => FieldNames.Of(example.Type!)) };

    private IEnumerable<int> NodesOf(Func<string, bool> test)
    {
        bool[] isWanted = [.. graph.Types.Select(type => test(type.Name))];
        return Enumerable.Range(0, graph.Root).Where(node => isWanted[graph.TypeOf[node]]);
    }

    /// <summary>Equal hashes of 64 bits stand for equal texts.</summary>
    private IEnumerable<Group> FindDuplicates()
    {
        ulong step = (ulong)runtime.DataTarget.DataReader.PointerSize;
        Dictionary<ulong, Group> groups = [];
        foreach (int node in NodesOf(type => type == "System.String"))
        {
            ulong hash = 0, start = graph.AddressOf(node) + step;
            // From its length to its last character. What follows may be anything.
            for (ulong at = start, end = start + 4 + 2UL * (uint)cursor.PointerAt(start); at < end; at += step)
            {
                hash = (hash ^ (hash >> 29) ^ (cursor.PointerAt(at) << (int)(8 * (8 - Math.Min(step, end - at))))) * 0x9E3779B97F4A7C15;
            }
            ref Group group = ref CollectionsMarshal.GetValueRefOrAddDefault(groups, hash, out bool isCopy);
            group = new(group.Count + 1, isCopy ? group.Bytes + graph.SizeOf[node] : 0, node);
        }
        return groups.Values;
    }

    private IEnumerable<Group> FindSparse()
    {
        Dictionary<(int, ushort), Group> groups = [];
        foreach (int node in NodesOf(type => type.EndsWith('>') && type.Split('<')[0].Replace("System.Collections.Generic.", "") is "List" or "Dictionary" or "HashSet" or "Queue" or "Stack"))
        {
            ClrObject collection = runtime.Heap.GetObject(graph.AddressOf(node));
            long Number(string field) => collection.Type!.GetFieldByName(field)?.Read<int>(collection, interior: false) ?? 0;
            ClrObject ArrayIn(string field) => collection.Type!.GetFieldByName(field)?.ReadObject(collection, interior: false) ?? default;
            long used = Number("_size") + Number("_count") - Number("_freeCount");
            long unused = new[] { "_items", "_array", "_entries", "_buckets" }.Select(ArrayIn).Where(array => array.Type?.IsArray == true)
                .Sum(array => array.AsArray().Length is int room && 4 * used < room ? (room - used) * array.Type!.ComponentSize : 0);
            if (unused > 0)
            {
                ref Group group = ref CollectionsMarshal.GetValueRefOrAddDefault(groups, (graph.TypeOf[node], heldIn[node]), out _);
                group = new(group.Count + 1, group.Bytes + unused, node);
            }
        }
        return groups.Values;
    }

    /// <summary>A collection's parts have no named fields, so it may be that of the collection.</summary>
    private string? FieldOf(int node, int stepsLeft = 5) => heldIn[node] > 0 ? graph.Details!.Fields[heldIn[node] - 1].Name
        : graph.Types[graph.TypeOf[node]].Name.Split("static var ") is [_, string field] ? field[..^1]
        : stepsLeft > 0 && node < graph.Root ? FieldOf(holderOf[node], stepsLeft - 1) : null;

    private JsonObject Describe(IEnumerable<Group> all, Func<ClrObject, string> name)
    {
        Group[] groups = [.. all.Where(group => group.Bytes > 0).OrderByDescending(group => group.Bytes)];
        return new JsonObject
        {
            ["bytes"] = groups.Sum(group => group.Bytes),
            ["rowCount"] = groups.Length,
            ["rows"] = new JsonArray([.. groups.Take(MostRows).Select(group => new JsonObject
            {
                ["name"] = name(runtime.Heap.GetObject(graph.AddressOf(group.Example))),
                ["field"] = FieldOf(group.Example),
                ["count"] = group.Count,
                ["bytes"] = group.Bytes,
                ["address"] = ObjectValues.Hex(graph.AddressOf(group.Example)),
            })]),
        };
    }
}
