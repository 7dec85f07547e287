namespace Dotflame.Decoder.Dtp;

/// <summary>A node as stored. Offsets count bytes from the start of the section.</summary>
internal struct StoredNode
{
    public long Offset;
    public uint FunctionId;
    public long ParentOffset;
    public long SubtreeOffset;
    public ulong OwnTicks;
    public ulong TotalTicks;
    public uint Count;
}

/// <summary>
/// Section 0x1100: one thread's call tree in post-order, read in chunks so that its size costs no memory. A node's count is its calls
/// when tracing, and its subtree's samples when sampling. The root's own time is the thread's time outside recorded frames.
/// </summary>
internal sealed class ThreadSection
{
    public const int ChunkNodes = 8192;
    private const int LongestHeadBytes = Limits.NameChars + 32;
    private readonly Section tree;
    private readonly int offsetWidth;
    private readonly int timeWidth;
    private readonly int nodeBytes;
    private readonly long firstNodeOffset;

    public ThreadSection(Section tree, Section totals)
    {
        this.tree = tree;
        Totals = totals;
        byte[] head = tree.Read(0, Math.Min(tree.Length, LongestHeadBytes));
        var reader = new ByteReader(head);
        uint number = reader.U32();
        byte flags = reader.U8();
        reader.Skip(4);
        Thread = new ProfileThread(number.ToString(), reader.CountedUtf8(), (flags & 2) != 0 ? "main" : (flags & 4) != 0 ? "finalizer" : null);
        reader.Skip(1);
        offsetWidth = Width(reader.U8());
        reader.Skip(1);
        timeWidth = Width(reader.U8());
        ulong rootOffset = reader.Unsigned(offsetWidth);

        nodeBytes = 9 + 3 * offsetWidth + 2 * timeWidth;
        firstNodeOffset = head.Length - reader.Remaining;
        NodeCount = (tree.Length - firstNodeOffset) / nodeBytes;
        if (NodeCount == 0 || firstNodeOffset + NodeCount * nodeBytes != tree.Length || rootOffset != (ulong)(tree.Length - nodeBytes))
        {
            throw FailedCheck("its nodes do not fill their section");
        }
    }

    public ProfileThread Thread { get; }
    public Section Totals { get; }
    public long NodeCount { get; }

    public int Width(byte bytes) => bytes is >= 1 and <= 8 ? bytes : throw FailedCheck($"a field is {bytes} bytes wide");

    public DecodeException FailedCheck(string cause) => new(
        $"Thread {Thread.Id} fails the snapshot's own check ({cause}), so the file is damaged or has an unknown layout; copy it again, or update dotflame.");

    /// <summary>Yields the nodes from last to first, which puts every parent before its children. All chunks share one buffer.</summary>
    public IEnumerable<ArraySegment<StoredNode>> RootFirst()
    {
        var nodes = new StoredNode[Math.Min(NodeCount, ChunkNodes)];
        var bytes = new byte[nodes.Length * nodeBytes];
        for (long left = NodeCount; left > 0; left -= nodes.Length)
        {
            int count = (int)Math.Min(left, nodes.Length);
            ReadReversed(firstNodeOffset + (left - count) * nodeBytes, bytes.AsSpan(0, count * nodeBytes), nodes.AsSpan(0, count));
            yield return new ArraySegment<StoredNode>(nodes, 0, count);
        }
    }

    /// <summary>True if no node's count exceeds its parent's. That always holds for sample counts, and hardly ever for call counts.</summary>
    public bool CountsNest()
    {
        var path = new Stack<(long Offset, uint Count)>();
        foreach (ArraySegment<StoredNode> chunk in RootFirst())
        {
            foreach (StoredNode node in chunk)
            {
                while (path.Count > 0 && path.Peek().Offset != node.ParentOffset)
                {
                    path.Pop();
                }
                if (path.Count > 1 && node.Count > path.Peek().Count)
                {
                    return false;
                }
                path.Push((node.Offset, node.Count));
            }
        }
        return true;
    }

    private void ReadReversed(long offset, Span<byte> bytes, Span<StoredNode> nodes)
    {
        tree.File.Fill(tree.Offset + offset, bytes);
        var reader = new ByteReader(bytes);
        for (int i = nodes.Length - 1; i >= 0; i--, offset += nodeBytes)
        {
            ref StoredNode node = ref nodes[i];
            node.Offset = offset;
            node.FunctionId = reader.U32();
            node.ParentOffset = (long)reader.Unsigned(offsetWidth);
            node.SubtreeOffset = (long)reader.Unsigned(offsetWidth);
            node.OwnTicks = reader.Unsigned(timeWidth);
            node.TotalTicks = reader.Unsigned(timeWidth);
            node.Count = reader.U32();
            reader.Skip(1 + offsetWidth); // flags, previous sibling
        }
    }
}
