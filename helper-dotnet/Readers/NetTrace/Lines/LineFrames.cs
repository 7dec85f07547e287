using System.Runtime.InteropServices;
using Dotflame.Decoder.Lines;

namespace Dotflame.Decoder.NetTrace.Lines;

/// <summary>
/// A second, smaller tree of only the frames that have lines. The call tree and its rows stay as they are, so no total by
/// method depends on whether a PDB was found.
/// </summary>
internal sealed class LineFrames(SourceTable sources, int frameCount)
{
    /// <summary>Line 0 is code that has no line. The last line is a later one where the JIT has merged statements.</summary>
    private sealed record Place(int File, int Line, int LastLine);

    private record struct Frame(int Parent, int Node, int Place);

    private const int NoPlace = -1;

    /// <summary>By frame of the address tree, the statements that its code may be of.</summary>
    private readonly Dictionary<int, LinePoint[]> statements = [];
    private readonly List<Frame> frames = [new(-1, 0, 0)];
    private readonly OrderedDictionary<Place, int> places = new() { [new(0, 0, 0)] = 0 };
    private readonly Dictionary<(int Node, string Type), int> allocations = [];
    private ICollection<int> hasInlined = [];
    private CallTree addresses = new();
    private int[] latestOfNode = [];

    /// <summary>The innermost line frame of each node of the address tree, or null if there are none.</summary>
    public int[]? OfNode { get; private set; }

    public void Add(int frame, LinePoint[] points) => statements[frame] = points;

    public LinePoint[] StatementsAt(int frame) => statements.GetValueOrDefault(frame, []);

    /// <summary>The rows of time must still hold nodes of the address tree.</summary>
    public void Build(Profile profile, CallTree addressTree, int[] functionNodeOf, Naming naming)
    {
        if (statements.Count == 0 && !naming.Inlined.Values.Any(chain => chain.Any(each => each.Statements.Length > 0)))
        {
            return;
        }
        (addresses, hasInlined) = (addressTree, naming.Inlined.Keys);
        int[] placeOf = PlaceAll(naming);
        int[] frameOf = OfNode = new int[addresses.Count];
        latestOfNode = new int[profile.Tree.Count];
        frames.Capacity = addresses.Count;
        for (int node = 1; node < frameOf.Length; node++)
        {
            (int parent, int frame) = (frameOf[addresses.Parent(node)], addresses.Frame(node));
            InlinedFrame[] inlined = naming.InlinedAt(frame);
            int NodeAbove(int levels) => levels == 0 ? functionNodeOf[node] : profile.Tree.Parent(NodeAbove(levels - 1));
            parent = frame >= 0 && placeOf[frame] != NoPlace ? Append(new Frame(parent, NodeAbove(inlined.Length), placeOf[frame])) : parent;
            for (int level = 0; level < inlined.Length; level++)
            {
                parent = inlined[level].Statements is [_, ..] own ? Append(new Frame(parent, NodeAbove(inlined.Length - 1 - level), Locate(own, null))) : parent;
            }
            frameOf[node] = parent;
        }
        profile.Tables.Add(RunsOf(profile.Time, frameOf));
    }

    /// <summary>An address is one call, so any method that was seen above it tells what it calls.</summary>
    private int[] PlaceAll(Naming naming)
    {
        var placeOf = new int[frameCount];
        Array.Fill(placeOf, NoPlace);
        var isMerged = new bool[frameCount];
        foreach ((int frame, LinePoint[] points) in statements)
        {
            Place place = PlaceAt(placeOf[frame] = Locate(points, null));
            isMerged[frame] = place.LastLine > place.Line;
        }
        var tried = new HashSet<long>();
        for (int node = 1; node < addresses.Count; node++)
        {
            if (addresses.Parent(node) is > 0 and int parent && addresses.Frame(parent) is >= 0 and int caller && isMerged[caller]
                && addresses.Frame(node) is >= 0 and int called && naming.FunctionOfFrame[called] is int callee && tried.Add((long)caller << 32 | (uint)callee)
                && ModuleCode.ActionOfCall(naming.Functions.All[callee].Name) is string call && statements[caller].Any(point => point.Actions?.Contains(call) == true))
            {
                (placeOf[caller], isMerged[caller]) = (Locate(statements[caller], call), false);
            }
        }
        return placeOf;
    }

    /// <summary>The line frame of an event, whose type may tell merged statements apart.</summary>
    public int OfEvent(int node, string? type)
    {
        int frame = OfNode![node];
        if (ModuleCode.ActionOfArray(type) is not string array || node == 0 || hasInlined.Contains(addresses.Frame(node)) || statements.GetValueOrDefault(addresses.Frame(node)) is not { Length: > 1 } merged)
        {
            return frame;
        }
        return allocations.TryGetValue((node, array), out int known)
            ? known
            : allocations[(node, array)] = Append(frames[frame] with { Place = Locate(merged, array) });
    }

    public void AddTo(Profile profile)
    {
        if (OfNode is null)
        {
            return;
        }
        (addresses, latestOfNode) = (new(), []);
        Place[] all = [.. places.Keys];
        ComputedColumn Column(Func<int, int> at) => new(frames.Count, at);
        profile.Tables.Add(new ColumnTable("lines:frames")
            .With("parent", Column(row => frames[row].Parent))
            .WithNodes("node", Column(row => frames[row].Node))
            .With("file", Column(row => all[frames[row].Place].File))
            .With("line", Column(row => all[frames[row].Place].Line))
            .With("lastLine", Column(row => all[frames[row].Place].LastLine))
            .With("fn", Column(row => profile.Tree.Frame(frames[row].Node))));
    }

    private Place PlaceAt(int index) => places.GetAt(index).Key;

    private int Locate(LinePoint[] merged, string? seen)
    {
        if (merged.Likely(seen) is not [{ File: SourceFile file } first, ..] likely)
        {
            return 0;
        }
        places.TryAdd(new(sources.NumberOf(file), first.Line, likely.Where(point => point.File == file).Max(point => point.Line)), 0, out int index);
        // Where the runtime has told what it inlined, nothing is left to suspect.
        if (hasInlined.Count == 0)
        {
            sources.AddCalls(file, first.Line, likely.SelectMany(point => point.Actions ?? []));
        }
        return index;
    }

    /// <summary>Merges only with the node's latest frame, which finds most equal ones. A hash table would take longer than all the rest.</summary>
    private int Append(Frame frame)
    {
        ref int latest = ref latestOfNode[frame.Node];
        if (frames[latest].Parent != frame.Parent || frames[latest].Place != frame.Place)
        {
            latest = frames.Count;
            frames.Add(frame);
        }
        return latest;
    }

    /// <summary>When each thread came to another line frame.</summary>
    private static ColumnTable RunsOf(MetricRows time, int[] frameOf)
    {
        ReadOnlySpan<int> threads = CollectionsMarshal.AsSpan(time.Thread), nodes = CollectionsMarshal.AsSpan(time.Node);
        var latest = new int[time.Length == 0 ? 0 : time.Thread.Max() + 1];
        (int[] thread, double[] startMs, int[] lineFrame, int count) = (new int[nodes.Length], new double[nodes.Length], new int[nodes.Length], 0);
        for (int row = 0; row < nodes.Length; row++)
        {
            if (latest[threads[row]] != frameOf[nodes[row]])
            {
                latest[threads[row]] = frameOf[nodes[row]];
                (thread[count], startMs[count], lineFrame[count++]) = (threads[row], time.StartMs[row], frameOf[nodes[row]]);
            }
        }
        return new ColumnTable("lines:runs", count).With("thread", thread).With("startMs", startMs).With("lineFrame", lineFrame);
    }
}
