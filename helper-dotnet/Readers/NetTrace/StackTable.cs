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

        /// <summary>Processes can share a stack id, but the node holds for this one only. Null until the stack is used.</summary>
        public TraceProcess? Process;
        public int Node;
    }

    private readonly List<byte> pendingBytes = [];
    private readonly List<PendingStack> pending = [];
    private readonly KnownStacks known = new();
    private IndexTable pendingIds = new(Limits.Nodes, "stacks");
    private int frameCount;

    /// <summary>Its frames are those of the processes' <see cref="CodeAddresses"/>, or <see cref="MarkerFrames"/>.</summary>
    public CallTree Tree { get; } = new();
    public int FrameCount => frameCount;

    public void AddBlock(ReadOnlySpan<byte> block)
    {
        Limits.Check((long)pendingBytes.Count + block.Length, Limits.BufferBytes, "bytes of stacks between sequence points");
        var reader = new ByteReader(block);
        uint id = reader.U32();
        for (uint left = reader.U32(); left > 0; left--, id++)
        {
            ReadOnlySpan<byte> addresses = reader.Bytes(reader.U32());
            RequireWholeAddresses(addresses);
            var stack = new PendingStack { Start = pendingBytes.Count, LengthBytes = addresses.Length };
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

    /// <summary>Frees all that only adding stacks needs.</summary>
    public void Finish()
    {
        ExpireIds();
        pendingBytes.TrimExcess();
        known.Clear();
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int NodeOf(in TraceEvent current)
    {
        int index = pendingIds.Find(current.StackId);
        if (index < 0)
        {
            RequireWholeAddresses(current.InlineStack);
            return current.StackId == 0
                ? Insert(current.InlineStack, current.Ticks, current.Thread)
                : throw DecodeException.Damaged("an event refers to a stack that is not there");
        }
        ref PendingStack stack = ref CollectionsMarshal.AsSpan(pending)[index];
        if (stack.Process != current.Thread.Process)
        {
            ReadOnlySpan<byte> addresses = CollectionsMarshal.AsSpan(pendingBytes).Slice(stack.Start, stack.LengthBytes);
            ref KnownStacks.Entry entry = ref known.EntryOf(addresses);
            if (entry.Process != current.Thread.Process)
            {
                (entry.Process, entry.Node) = (current.Thread.Process, Insert(addresses, current.Ticks, current.Thread));
            }
            (stack.Process, stack.Node) = (entry.Process, entry.Node);
        }
        return stack.Node;
    }

    private int Insert(ReadOnlySpan<byte> leafFirst, long ticks, TraceThread thread)
    {
        Trail trail = thread.Trail;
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
                int frame = thread.Process.Addresses.FrameOf(address, ticks, ref frameCount);
                trail.Addresses[level] = address;
                trail.Nodes[level] = Tree.Child(node, frame);
                trail.Depth = level + 1;
            }
            node = trail.Nodes[level];
        }
        return node;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void RequireWholeAddresses(ReadOnlySpan<byte> stack)
    {
        if (stack.Length % pointerBytes != 0)
        {
            throw DecodeException.Damaged("a stack ends inside an address");
        }
    }
}
