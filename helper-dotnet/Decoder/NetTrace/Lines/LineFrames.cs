using Dotflame.Decoder.Lines;

namespace Dotflame.Decoder.NetTrace.Lines;

/// <summary>
/// A second, smaller tree of only the frames that have lines. The call tree and its rows stay as they are, so no total by
/// method depends on whether a PDB was found.
/// </summary>
internal sealed class LineFrames(SourceTable sources, int frameCount)
{
    /// <summary>Line 0 is code that has no line. The last line is a later one where the JIT has merged statements.</summary>
    private readonly record struct Frame(int Parent, int Node, int File, int Line, int LastLine);

    /// <summary>By frame of the address tree, the statements that its code may be of.</summary>
    private readonly Dictionary<int, LinePoint[]> statements = [];
    private readonly List<Frame> frames = [new(-1, 0, 0, 0, 0)];
    private readonly Dictionary<(int Node, string Type), int> allocations = [];
    private CallTree addresses = new();
    private int[] latestOfNode = [];

    /// <summary>The innermost line frame of each node of the address tree, or null if there are none.</summary>
    public int[]? OfNode { get; private set; }

    public void Add(int frame, LinePoint[] points) => statements[frame] = points;

    /// <summary>The rows of time must still hold nodes of the address tree.</summary>
    public void Build(Profile profile, CallTree addressTree, int[] functionNodeOf)
    {
        if (statements.Count == 0)
        {
            return;
        }
        addresses = addressTree;
        Frame?[] places = PlaceAll(profile, functionNodeOf);
        int[] frameOf = OfNode = new int[addresses.Count];
        latestOfNode = new int[profile.Tree.Count];
        frames.Capacity = profile.Tree.Count + 1000;
        for (int node = 1; node < frameOf.Length; node++)
        {
            int parent = frameOf[addresses.Parent(node)];
            frameOf[node] = addresses.Frame(node) is >= 0 and int frame && places[frame] is Frame place ? Append(place with { Parent = parent, Node = functionNodeOf[node] }) : parent;
        }
        profile.Tables.Add(RunsOf(profile.Time, frameOf));
    }

    /// <summary>An address is one call, so any method that was seen above it tells what it calls.</summary>
    private Frame?[] PlaceAll(Profile profile, int[] functionNodeOf)
    {
        var places = new Frame?[frameCount];
        var isMerged = new bool[frameCount];
        foreach ((int frame, LinePoint[] points) in statements)
        {
            places[frame] = Place(points, null);
            isMerged[frame] = places[frame]?.LastLine > places[frame]?.Line;
        }
        var tried = new HashSet<long>();
        for (int node = 1; node < addresses.Count; node++)
        {
            if (addresses.Parent(node) is > 0 and int parent && addresses.Frame(parent) is >= 0 and int caller && isMerged[caller]
                && profile.Tree.Frame(functionNodeOf[node]) is int callee && tried.Add((long)caller << 32 | (uint)callee)
                && ModuleCode.ActionOfCall(profile.Functions.All[callee].Name) is string call && statements[caller].Any(point => point.Actions?.Contains(call) == true))
            {
                (places[caller], isMerged[caller]) = (Place(statements[caller], call), false);
            }
        }
        return places;
    }

    /// <summary>The line frame of an event, whose type may tell merged statements apart.</summary>
    public int OfEvent(int node, string? type)
    {
        int frame = OfNode![node];
        if (ModuleCode.ActionOfArray(type) is not string array || node == 0 || statements.GetValueOrDefault(addresses.Frame(node)) is not { Length: > 1 } merged)
        {
            return frame;
        }
        return allocations.TryGetValue((node, array), out int known)
            ? known
            : allocations[(node, array)] = Append(Place(merged, array) with { Parent = frames[frame].Parent, Node = frames[frame].Node });
    }

    public void AddTo(Profile profile)
    {
        if (OfNode is null)
        {
            return;
        }
        int[][] columns = [.. Enumerable.Range(0, 6).Select(_ => new int[frames.Count])];
        for (int row = 0; row < frames.Count; row++)
        {
            (columns[0][row], columns[1][row], columns[2][row], columns[3][row], columns[4][row]) = frames[row];
            columns[5][row] = profile.Tree.Frame(frames[row].Node);
        }
        profile.Tables.Add(new ColumnTable("lines:frames").With("parent", columns[0]).WithNodes("node", columns[1])
            .With("file", columns[2]).With("line", columns[3]).With("lastLine", columns[4]).With("fn", columns[5]));
    }

    private Frame Place(LinePoint[] merged, string? seen) => merged.Likely(seen) is [{ File: SourceFile file } first, ..] likely
        ? new(0, 0, sources.NumberOf(file), first.Line, likely.Where(point => point.File == file).Max(point => point.Line))
        : default;

    /// <summary>Merges only with the node's latest frame, which finds most equal ones. A hash table would take longer than all the rest.</summary>
    private int Append(Frame frame)
    {
        ref int latest = ref latestOfNode[frame.Node];
        if (frames[latest] != frame)
        {
            latest = frames.Count;
            frames.Add(frame);
        }
        return latest;
    }

    /// <summary>When each thread came to another line frame.</summary>
    private static ColumnTable RunsOf(MetricRows time, int[] frameOf)
    {
        var latest = new int[time.Length == 0 ? 0 : time.Thread.Max() + 1];
        var rows = new List<int>();
        for (int row = 0; row < time.Length; row++)
        {
            if (latest[time.Thread[row]] != frameOf[time.Node[row]])
            {
                latest[time.Thread[row]] = frameOf[time.Node[row]];
                rows.Add(row);
            }
        }
        return new ColumnTable("lines:runs")
            .With("thread", rows.ConvertAll(row => time.Thread[row]).ToArray())
            .With("startMs", rows.ConvertAll(row => time.StartMs[row]).ToArray())
            .With("lineFrame", rows.ConvertAll(row => frameOf[time.Node[row]]).ToArray());
    }
}
