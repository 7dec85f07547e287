using System.Buffers.Binary;
using System.Runtime.InteropServices;
using System.Text;

namespace Dotflame.Fixtures;

/// <summary>One thread's call tree (0x1100) and totals by function (0x1102).</summary>
internal sealed class ThreadWriter
{
    private const uint RootId = 0xFFFF;
    private const long None = -1;
    private readonly ThreadTree tree;
    private readonly int number;
    private readonly uint[] ids;
    private readonly long[] totalTicks;
    private readonly uint[] counts;
    private readonly int[] sizes;
    private readonly int[] positions;
    private readonly int[] nodeAt;
    private readonly int offsetWidth;
    private readonly int timeWidth;

    public ThreadWriter(ThreadTree tree, int number, uint[] ids, DtpOptions options)
    {
        (this.tree, this.number, this.ids) = (tree, number, ids);
        totalTicks = [.. tree.OwnTicks];
        counts = new uint[tree.NodeCount];
        sizes = new int[tree.NodeCount];
        Array.Fill(sizes, 1);
        for (int node = tree.NodeCount - 1; node > 0; node--)
        {
            int parent = tree.Parent[node];
            uint fallback = options.Tracing ? 1 : (uint)((tree.OwnTicks[node] + Snapshot.TicksPerMs - 1) / Snapshot.TicksPerMs);
            counts[node] += tree.Count[node] > 0 ? tree.Count[node] : fallback;
            counts[parent] += options.Tracing || parent == 0 ? 0 : counts[node]; // Real roots count nothing.
            totalTicks[parent] += totalTicks[node];
            sizes[parent] += sizes[node];
        }

        // Post-order: a subtree is a range that ends with its top node.
        positions = new int[tree.NodeCount];
        nodeAt = new int[tree.NodeCount];
        var nextFree = new int[tree.NodeCount];
        positions[0] = tree.NodeCount - 1;
        for (int node = 1; node < tree.NodeCount; node++)
        {
            nextFree[node] = nextFree[tree.Parent[node]];
            nextFree[tree.Parent[node]] += sizes[node];
            positions[node] = nextFree[node] + sizes[node] - 1;
            nodeAt[positions[node]] = node;
        }

        timeWidth = options.TimeWidth;
        while (timeWidth < 8 && totalTicks[0] >> (8 * timeWidth) != 0)
        {
            timeWidth++;
        }
        offsetWidth = options.OffsetWidth;
        while (offsetWidth < 8 && OffsetAt(tree.NodeCount) >> (8 * offsetWidth) != 0)
        {
            offsetWidth++;
        }
    }

    private int NameBytes => field > 0 ? field : field = Encoding.UTF8.GetByteCount(tree.Name) switch
    {
        < 0x80 and int length => length + 1,
        < 0x4000 and int length => length + 2,
        int length => length + 4,
    };

    public RawSection Tree() => RawSection.Build(0x1100, 3, writer =>
    {
        writer.Write(number);
        writer.Write((byte)(tree.Name == "Finalizer" ? 4 : number == 1 ? 2 : 0));
        writer.Write(1);
        DtpWriter.WriteString(writer, tree.Name);
        writer.Write([0, (byte)offsetWidth, 0, (byte)timeWidth]);
        WriteNumber(writer, OffsetAt(positions[0]), offsetWidth);
        foreach (int node in nodeAt)
        {
            int first = FirstPosition(node);
            writer.Write(node == 0 ? RootId : ids[tree.Frame[node]]);
            WriteNumber(writer, node == 0 ? None : OffsetAt(positions[tree.Parent[node]]), offsetWidth);
            WriteNumber(writer, OffsetAt(first), offsetWidth);
            WriteNumber(writer, tree.OwnTicks[node], timeWidth);
            WriteNumber(writer, totalTicks[node], timeWidth);
            writer.Write(counts[node]);
            writer.Write((byte)0);
            WriteNumber(writer, node == 0 || first == FirstPosition(tree.Parent[node]) ? None : OffsetAt(first - 1), offsetWidth);
        }
    });

    public RawSection Totals() => RawSection.Build(0x1102, 1, writer =>
    {
        var sums = new Dictionary<uint, (int Nodes, long Own, long Total, long Count, int CoveredFrom)>();
        for (int position = tree.NodeCount - 2; position >= 0; position--)
        {
            int node = nodeAt[position];
            ref var sum = ref CollectionsMarshal.GetValueRefOrAddDefault(sums, ids[tree.Frame[node]], out bool seen);
            if (!seen || position < sum.CoveredFrom) // outside the function's last outermost subtree
            {
                sum.Total += totalTicks[node];
                sum.CoveredFrom = FirstPosition(node);
            }
            sum.Nodes++;
            sum.Own += tree.OwnTicks[node];
            sum.Count += counts[node];
        }

        var repeated = sums.Where(entry => entry.Value.Nodes > 1).ToList();
        writer.Write([1, (byte)offsetWidth, (byte)timeWidth]);
        writer.Write(repeated.Count);
        foreach ((uint id, var sum) in repeated)
        {
            writer.Write(id);
            writer.Write((byte)0);
            WriteNumber(writer, sum.Own, timeWidth);
            writer.Write(sum.Total);
            writer.Write(sum.Count);
            writer.Write(new byte[2 * offsetWidth + 1]);
        }
    });

    private int FirstPosition(int node) => positions[node] - sizes[node] + 1;

    private long OffsetAt(long position) => 13 + NameBytes + offsetWidth + position * (9 + 3 * offsetWidth + 2 * timeWidth);

    private static void WriteNumber(BinaryWriter writer, long value, int width)
    {
        Span<byte> bytes = stackalloc byte[8];
        BinaryPrimitives.WriteInt64LittleEndian(bytes, value);
        writer.Write(bytes[..width]);
    }
}
