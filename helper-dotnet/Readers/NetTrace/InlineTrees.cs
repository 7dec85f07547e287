using System.Runtime.InteropServices;
using Dotflame.Decoder.Lines;

namespace Dotflame.Decoder.NetTrace;

/// <summary>A method that the JIT put into its caller, and the statements that an address in it may be of.</summary>
internal sealed record InlinedFrame(int Function, LinePoint[] Statements);

/// <summary>What the JIT inlined where. A runtime tells that only if it was started with DOTNET_RichDebugInfo=1.</summary>
internal sealed class InlineTrees
{
    private const int BytesBeforeData = 34;
    private readonly Dictionary<(ulong MethodId, ulong CodeId), List<(long Offset, int Bytes)>> chunks = [];

    public bool IsEmpty => chunks.Count == 0;

    /// <summary>Whether an event tells of anything but the method itself.</summary>
    public static bool HasInlinees(ReadOnlySpan<byte> payload) => payload.Length < BytesBeforeData + 4 || ChunkOf(payload) > 0 || MemoryMarshal.Read<uint>(payload[BytesBeforeData..]) > 1;

    public void Add(in TraceEvent tree)
    {
        Limits.Check(chunks.Count + 1L, Limits.MethodBodies, "compiled methods");
        var reader = new ByteReader(tree.Payload);
        reader.Skip(2); // runtime instance
        (ulong, ulong) code = (reader.U64(), reader.U64());
        reader.Skip(BytesBeforeData - 18);
        if (ChunkOf(tree.Payload) == 0 || !chunks.ContainsKey(code))
        {
            chunks[code] = [];
        }
        chunks[code].Add((tree.PayloadFileOffset + BytesBeforeData, reader.Remaining));
    }

    public InlineTree? Find(ulong methodId, ulong codeId, IByteSource file) =>
        chunks.TryGetValue((methodId, codeId), out List<(long Offset, int Bytes)>? parts) ? InlineTree.From([.. parts.SelectMany(part => file.Read(part.Offset, part.Bytes).ToArray())]) : null;

    /// <summary>The top bit marks the last.</summary>
    private static uint ChunkOf(ReadOnlySpan<byte> payload) => MemoryMarshal.Read<uint>(payload[(BytesBeforeData - 8)..]) & 0x7FFFFFFF;
}

internal sealed class InlineTree(InlineTree.Node[] nodes, int[] parents, InlineTree.Mapping[] mappings)
{
    /// <summary><paramref name="CallOffset"/> is where in its parent's IL it is called.</summary>
    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    public readonly record struct Node(ulong MethodId, int CallOffset, int Child, int Sibling);

    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    public readonly record struct Mapping(int ILOffset, int Node, uint NativeOffset, byte Source);

    /// <summary>Null if a part of it was lost.</summary>
    public static InlineTree? From(byte[] data)
    {
        const int NodeBytes = 20, MappingBytes = 13;
        var reader = new ByteReader(data);
        (long nodeCount, long mappingCount) = data.Length < 8 ? (1, 1) : (reader.U32(), reader.U32());
        if (reader.Remaining != nodeCount * NodeBytes + mappingCount * MappingBytes)
        {
            return null;
        }
        Node[] nodes = MemoryMarshal.Cast<byte, Node>(reader.Bytes(nodeCount * NodeBytes)).ToArray();
        var parents = new int[nodes.Length];
        Array.Fill(parents, -1);
        for (int parent = 0; parent < nodes.Length; parent++)
        {
            // A node comes after its parent, which also keeps a damaged tree from having a cycle.
            for (int child = nodes[parent].Child; child > parent && child < nodes.Length && parents[child] < 0; child = nodes[child].Sibling)
            {
                parents[child] = parent;
            }
        }
        return new InlineTree(nodes, parents, MemoryMarshal.Cast<byte, Mapping>(reader.Bytes(reader.Remaining)).ToArray());
    }

    /// <summary>The methods that the code at this offset is in, outermost first, each with where in its IL it stands.</summary>
    public List<(ulong MethodId, int ILOffset)> At(uint nativeOffset)
    {
        List<(ulong, int)> methods = [];
        Mapping mapping = Array.FindLast(mappings, each => each.NativeOffset <= nativeOffset);
        for ((int node, int offset) = (mapping.Node, mapping.ILOffset); node >= 0 && node < nodes.Length; (node, offset) = (parents[node], nodes[node].CallOffset))
        {
            methods.Insert(0, (nodes[node].MethodId, offset));
            if (node == 0)
            {
                return methods;
            }
        }
        return [];
    }
}
