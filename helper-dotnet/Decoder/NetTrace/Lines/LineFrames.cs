using Dotflame.Decoder.Lines;

namespace Dotflame.Decoder.NetTrace.Lines;

/// <summary>
/// A second, smaller tree of only the frames that have lines. The call tree and its rows stay as they are, so no total by
/// method depends on whether a PDB was found.
/// </summary>
internal sealed class LineFrames(SourceTable sources)
{
    /// <summary>Line 0 is code that has no line. The last line is a later one where the JIT has merged statements.</summary>
    private readonly record struct Frame(int Parent, int Node, int File, int Line, int LastLine);

    /// <summary>By frame of the address tree, the statements that its code may be of.</summary>
    private readonly Dictionary<int, LinePoint[]> statements = [];
    private readonly List<Frame> frames = [new(-1, 0, 0, 0, 0)];
    private readonly Dictionary<Frame, int> numbers = [];
    private readonly Dictionary<(int Node, string Type), int> allocations = [];
    private CallTree addresses = new();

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
        // An address is one call, so any method that was seen above it tells what it calls.
        var calls = new Dictionary<int, string>();
        for (int node = 1; node < addresses.Count; node++)
        {
            int caller = addresses.Frame(addresses.Parent(node));
            if (addresses.Parent(node) > 0 && statements.GetValueOrDefault(caller) is { Length: > 1 } merged && !calls.ContainsKey(caller)
                && ModuleCode.ActionOfCall(profile.Functions.All[profile.Tree.Frame(functionNodeOf[node])].Name) is string call
                && merged.Any(point => point.Actions?.Contains(call) == true))
            {
                calls[caller] = call;
            }
        }
        Dictionary<int, Frame> places = statements.ToDictionary(each => each.Key, each => Place(each.Value, calls.GetValueOrDefault(each.Key)));
        int[] frameOf = OfNode = new int[addresses.Count];
        for (int node = 1; node < frameOf.Length; node++)
        {
            int parent = frameOf[addresses.Parent(node)];
            frameOf[node] = places.TryGetValue(addresses.Frame(node), out Frame place) ? Intern(place with { Parent = parent, Node = functionNodeOf[node] }) : parent;
        }
        profile.Tables.Add(RunsOf(profile.Time, frameOf));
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
            : allocations[(node, array)] = Intern(Place(merged, array) with { Parent = frames[frame].Parent, Node = frames[frame].Node });
    }

    public void AddTo(Profile profile)
    {
        if (OfNode is not null)
        {
            profile.Tables.Add(new ColumnTable("lines:frames")
                .With("parent", frames.Select(each => each.Parent).ToArray())
                .WithNodes("node", [.. frames.Select(each => each.Node)])
                .With("fn", frames.Select(each => each.Node == 0 ? 0 : profile.Tree.Frame(each.Node)).ToArray())
                .With("file", frames.Select(each => each.File).ToArray())
                .With("line", frames.Select(each => each.Line).ToArray())
                .With("lastLine", frames.Select(each => each.LastLine).ToArray()));
        }
    }

    private Frame Place(LinePoint[] merged, string? seen) => merged.Likely(seen) is [{ File: SourceFile file } first, ..] likely
        ? new(0, 0, sources.NumberOf(file), first.Line, likely.Where(point => point.File == file).Max(point => point.Line))
        : default;

    private int Intern(Frame frame)
    {
        if (numbers.TryAdd(frame, frames.Count))
        {
            frames.Add(frame);
        }
        return numbers[frame];
    }

    /// <summary>When each thread came to another line frame.</summary>
    private static ColumnTable RunsOf(MetricRows time, int[] frameOf)
    {
        var latest = new Dictionary<int, int>();
        var rows = new List<int>();
        for (int row = 0; row < time.Length; row++)
        {
            if (latest.GetValueOrDefault(time.Thread[row]) != frameOf[time.Node[row]])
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
