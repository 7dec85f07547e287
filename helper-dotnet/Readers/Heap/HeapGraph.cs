namespace Dotflame.Decoder.Heap;

/// <summary>In a sampled heap, each object of a type stands for <paramref name="Multiplier"/> of them.</summary>
internal sealed record HeapType(string Name, string? Module, float Multiplier = 1);

/// <summary>
/// A heap as a .gcdump holds it. A node is an object, or has size 0 and is a root, a group of roots or an address
/// that the heap does not hold.
/// </summary>
internal sealed record HeapGraph
{
    public required List<HeapType> Types { get; init; }
    public required int Root { get; init; }
    public required int[] TypeOf { get; init; }
    public required uint[] SizeOf { get; init; }

    /// <summary>Where each node's references start in <see cref="Targets"/>, and where the last one's end.</summary>
    public required int[] FirstReference { get; init; }
    public required int[] Targets { get; init; }
    public required Func<int, ulong> AddressOf { get; init; }

    /// <summary>Null unless the heap was read from the program's memory.</summary>
    public HeapDetails? Details { get; set; }

    /// <summary>For each reference, the number of its field in <see cref="Details"/>, from 1. 0 is none.</summary>
    public ushort[]? FieldOf { get; set; }

    /// <summary>Room for its dominators, if a reader has begun to get that.</summary>
    public Task<Dominators>? Unsolved { get; init; }

    public int Count => TypeOf.Length;

    public Span<int> ReferencesOf(int node) => Targets.AsSpan(FirstReference[node], FirstReference[node + 1] - FirstReference[node]);
}
