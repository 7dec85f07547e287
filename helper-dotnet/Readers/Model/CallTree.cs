using System.Numerics;
using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.Model;

/// <summary>A prefix tree of integer frames. Node 0 is the root, and a parent's number is always below its children's.</summary>
internal sealed class CallTree
{
    private struct Node
    {
        public int Parent;
        public int Frame;
        public int FirstChild;
    }

    private Node[] nodes = [new() { Parent = -1 }];

    // Open addressing over node numbers, at most half full. The root is nobody's child, so 0 marks a free slot.
    // First children stay out of it: call trees are mostly chains, and a probe of a large table is a cache miss.
    private int[] slots = new int[1024];
    private int usedSlots;

    public int Count { get; private set; } = 1;

    public int Parent(int node) => nodes[node].Parent;

    public int Frame(int node) => nodes[node].Frame;

    /// <summary>Finds or adds the child of <paramref name="parent"/> that has this frame.</summary>
    public int Child(int parent, int frame)
    {
        int node = nodes[parent].FirstChild;
        if (node == 0)
        {
            node = Append(parent, frame);
            return nodes[parent].FirstChild = node;
        }
        if (nodes[node].Frame == frame)
        {
            return node;
        }
        int slot = FirstSlot(parent, frame);
        for (; (node = slots[slot]) != 0; slot = (slot + 1) & (slots.Length - 1))
        {
            if (nodes[node].Parent == parent && nodes[node].Frame == frame)
            {
                return node;
            }
        }
        node = slots[slot] = Append(parent, frame);
        if (++usedSlots * 2 > slots.Length)
        {
            Rehash(slots.Length * 2);
        }
        return node;
    }

    public void Reserve(int nodeCount)
    {
        Array.Resize(ref nodes, Math.Max(nodeCount, nodes.Length));
        Rehash(Math.Max((int)BitOperations.RoundUpToPowerOf2((uint)nodeCount), slots.Length));
    }

    /// <summary>Each node's position in depth-first pre-order.</summary>
    public int[] PreOrderPositions()
    {
        // First the number of descendants of each node; once a node is placed, the next free position below it.
        var scratch = new int[Count];
        for (int node = Count - 1; node > 0; node--)
        {
            scratch[nodes[node].Parent] += scratch[node] + 1;
        }
        var positions = new int[Count];
        scratch[0] = 1;
        for (int node = 1; node < Count; node++)
        {
            ref int nextFree = ref scratch[nodes[node].Parent];
            positions[node] = nextFree;
            nextFree += scratch[node] + 1;
            scratch[node] = positions[node] + 1;
        }
        return positions;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private int Append(int parent, int frame)
    {
        if (Count == nodes.Length)
        {
            Limits.Check(Count + 1L, Limits.Nodes, "call tree nodes");
            Array.Resize(ref nodes, Math.Min(Count * 2, Limits.Nodes));
        }
        nodes[Count] = new Node { Parent = parent, Frame = frame };
        return Count++;
    }

    private void Rehash(int slotCount)
    {
        slots = new int[slotCount];
        for (int node = 1; node < Count; node++)
        {
            if (nodes[nodes[node].Parent].FirstChild == node)
            {
                continue;
            }
            int slot = FirstSlot(nodes[node].Parent, nodes[node].Frame);
            while (slots[slot] != 0)
            {
                slot = (slot + 1) & (slots.Length - 1);
            }
            slots[slot] = node;
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private int FirstSlot(int parent, int frame) => IndexTable.Slot((ulong)parent << 32 | (uint)frame, slots.Length);
}
