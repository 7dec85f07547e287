using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.Dtp;

/// <summary>Merges each thread's tree into the profile's shared one, checking it on the way.</summary>
internal sealed class TreeMerger
{
    private const uint RootId = 0xFFFF;

    /// <summary>A node on the path from the root, whose children are still being read.</summary>
    private struct OpenNode
    {
        public StoredNode Stored;
        public int IdIndex;
        public int MergedNode;
        public ulong UnclaimedTicks;
        public long ChildCounts;
    }

    private readonly Profile profile;
    private readonly FunctionIds functions;
    private readonly double ticksPerMs;
    private readonly int nodeCount;
    private readonly Action<double> progress;
    private readonly bool countsAreSamples;
    private readonly TotalsCheck totals = new();

    // For each node of the merged tree, the index of its latest row plus one (0 means none). Two dotTrace ids can name one function, and their nodes
    // then share a row.
    private readonly int[] latestRows;
    private OpenNode[] path = new OpenNode[64];
    private int depth;
    private int firstRowOfThread;
    private long previousOffset;
    private int nodesRead;

    public TreeMerger(Profile profile, FunctionIds functions, ulong ticksPerSecond, int nodeCount, Action<double> progress)
    {
        this.profile = profile;
        this.functions = functions;
        this.nodeCount = nodeCount;
        this.progress = progress;
        ticksPerMs = ticksPerSecond / 1000.0;
        countsAreSamples = profile.Description.PayloadType == "sampling";
        latestRows = new int[nodeCount];
        profile.Tree.Reserve(nodeCount);
        profile.Time.Reserve(nodeCount);
    }

    public void Add(ThreadSection thread)
    {
        firstRowOfThread = profile.Time.Length;
        foreach (ArraySegment<StoredNode> chunk in thread.RootFirst())
        {
            AddNodes(thread, chunk);
            nodesRead += chunk.Count;
            progress((double)nodesRead / nodeCount);
        }
        while (depth > 0)
        {
            Close(thread);
        }
        totals.VerifyAndReset(thread, functions);
        profile.Threads.Add(thread.Thread);
        profile.Description.DurationMs = Math.Max(profile.Description.DurationMs ?? 0, path[0].Stored.TotalTicks / ticksPerMs);
    }

    private void AddNodes(ThreadSection thread, ReadOnlySpan<StoredNode> nodes)
    {
        foreach (ref readonly StoredNode node in nodes)
        {
            if ((node.FunctionId == RootId) != (depth == 0) || node.OwnTicks > node.TotalTicks)
            {
                throw thread.FailedCheck(node.OwnTicks > node.TotalTicks ? "a node's own time is above its total" : "its root is out of place");
            }
            int idIndex = -1;
            int mergedNode = 0;
            if (depth > 0)
            {
                ref OpenNode parent = ref CloseUpToParent(thread, node.ParentOffset);
                if (node.TotalTicks > parent.UnclaimedTicks)
                {
                    throw WrongTotal(thread);
                }
                parent.UnclaimedTicks -= node.TotalTicks;
                parent.ChildCounts += node.Count;
                idIndex = functions.Intern(node.FunctionId);
                mergedNode = profile.Tree.Child(parent.MergedNode, functions.FunctionAt(idIndex));
                totals.Enter(idIndex, node);
            }
            Limits.Check(depth, Limits.Depth, "frames in a stack");
            if (depth == path.Length)
            {
                Array.Resize(ref path, depth * 2);
            }
            path[depth++] = new OpenNode { Stored = node, IdIndex = idIndex, MergedNode = mergedNode, UnclaimedTicks = node.TotalTicks - node.OwnTicks };
            previousOffset = node.Offset;
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private ref OpenNode CloseUpToParent(ThreadSection thread, long parentOffset)
    {
        while (path[depth - 1].Stored.Offset != parentOffset)
        {
            if (depth == 1)
            {
                throw thread.FailedCheck("a node has no parent");
            }
            Close(thread);
        }
        return ref path[depth - 1];
    }

    private void Close(ThreadSection thread)
    {
        ref OpenNode node = ref path[--depth];
        if (node.UnclaimedTicks != 0)
        {
            throw WrongTotal(thread);
        }
        if (node.Stored.SubtreeOffset != previousOffset)
        {
            throw thread.FailedCheck("a subtree does not start where its node says");
        }
        if (depth > 0)
        {
            totals.Leave(node.IdIndex);
        }

        // dotTrace stores 0 as a root's count, so the subtraction is clamped at 0.
        uint count = countsAreSamples ? (uint)Math.Max(0, node.Stored.Count - node.ChildCounts) : node.Stored.Count;
        double ownMs = node.Stored.OwnTicks / ticksPerMs;
        ref int latestRow = ref latestRows[node.MergedNode];
        if (latestRow > firstRowOfThread)
        {
            profile.Time.Accumulate(latestRow - 1, ownMs, count);
        }
        else
        {
            latestRow = profile.Time.Add(node.MergedNode, profile.Threads.Count, ownMs, count) + 1;
        }
    }

    private static DecodeException WrongTotal(ThreadSection thread) =>
        thread.FailedCheck("a node's total is not its own time plus its children's");
}
