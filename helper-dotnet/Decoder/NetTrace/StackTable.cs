using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Dotflame.Decoder.NetTrace;

/// <summary>
/// Gathers stacks into a tree of code addresses, since names only arrive at the end of the trace.
/// A stack enters the tree when an event first uses it, so stacks of ignored events cost nothing.
/// </summary>
internal sealed class StackTable(int pointerBytes)
{
    /// <summary>A thread's previous stack, root first. The next mostly begins alike, and that part needs no look-up.</summary>
    public sealed class Trail
    {
        public ulong[] Addresses = [];
        public int[] Nodes = [];
        public int Depth;
    }

    private struct PendingStack
    {
        public int Start;
        public int LengthBytes;
        public int Node;
    }

    private const int NotInTree = -1;
    private readonly List<byte> pendingBytes = [];
    private readonly List<PendingStack> pending = [];
    private IndexTable pendingIds = new(Limits.Nodes, "stacks");

    /// <summary>Its frames are indexes into <see cref="Addresses"/>.</summary>
    public CallTree Tree { get; } = new();
    public IndexTable Addresses { get; } = new(Limits.Nodes, "code addresses");
    public List<long> FirstSeenTicks { get; } = [];

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public void AddBlock(ReadOnlySpan<byte> block)
    {
        Limits.Check((long)pendingBytes.Count + block.Length, Limits.BufferBytes, "bytes of stacks between sequence points");
        var reader = new ByteReader(block);
        uint id = reader.U32();
        for (uint left = reader.U32(); left > 0; left--, id++)
        {
            ReadOnlySpan<byte> addresses = reader.Bytes(reader.U32());
            if (addresses.Length % pointerBytes != 0)
            {
                throw DecodeException.Damaged("a stack ends inside an address");
            }
            var stack = new PendingStack { Start = pendingBytes.Count, LengthBytes = addresses.Length, Node = NotInTree };
            pendingBytes.AddRange(addresses);
            int index = pendingIds.Intern(id);
            if (index == pending.Count)
            {
                pending.Add(stack);
            }
            pending[index] = stack;
        }
    }

    /// <summary>Stack ids last until the next sequence point.</summary>
    public void ExpireIds()
    {
        pendingBytes.Clear();
        pending.Clear();
        pendingIds = new IndexTable(Limits.Nodes, "stacks");
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int NodeOf(uint stackId, long ticks, Trail trail)
    {
        int index = pendingIds.Find(stackId);
        if (index < 0)
        {
            return stackId == 0 ? 0 : throw DecodeException.Damaged("an event refers to a stack that is not there");
        }
        ref PendingStack stack = ref CollectionsMarshal.AsSpan(pending)[index];
        if (stack.Node == NotInTree)
        {
            stack.Node = Insert(CollectionsMarshal.AsSpan(pendingBytes).Slice(stack.Start, stack.LengthBytes), ticks, trail);
        }
        return stack.Node;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private int Insert(ReadOnlySpan<byte> leafFirst, long ticks, Trail trail)
    {
        int depth = leafFirst.Length / pointerBytes;
        Limits.Check(depth, Limits.Depth, "frames in a stack");
        if (depth > trail.Nodes.Length)
        {
            Array.Resize(ref trail.Addresses, depth * 2);
            Array.Resize(ref trail.Nodes, depth * 2);
        }
        int node = 0;
        for (int level = 0; level < depth; level++)
        {
            ReadOnlySpan<byte> field = leafFirst[((depth - 1 - level) * pointerBytes)..];
            ulong address = pointerBytes == 8 ? MemoryMarshal.Read<ulong>(field) : MemoryMarshal.Read<uint>(field);
            if (level >= trail.Depth || trail.Addresses[level] != address)
            {
                int frame = Addresses.Intern(address);
                if (frame == FirstSeenTicks.Count)
                {
                    FirstSeenTicks.Add(ticks);
                }
                trail.Addresses[level] = address;
                trail.Nodes[level] = Tree.Child(node, frame);
                trail.Depth = level + 1;
            }
            node = trail.Nodes[level];
        }
        return node;
    }
}
