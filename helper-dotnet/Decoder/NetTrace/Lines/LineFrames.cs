using Dotflame.Decoder.Lines;

namespace Dotflame.Decoder.NetTrace.Lines;

/// <summary>
/// A second, smaller tree of only the frames that have lines. The call tree and its rows stay as they are, so no total by
/// method depends on whether a PDB was found.
/// </summary>
internal sealed class LineFrames(SourceTable sources)
{
    /// <summary>By frame of the address tree. Line 0 is code of such a method that has no line.</summary>
    private readonly Dictionary<int, (int File, int Line)> places = [];

    public void Add(int frame, LinePoint? point) => places[frame] = point is null ? (0, 0) : (sources.NumberOf(point.File!), point.Line);

    /// <summary>Gives each node of the address tree its innermost line frame, or null if there are none. The rows of time must still hold such nodes.</summary>
    public int[]? AddTo(Profile profile, CallTree addresses, int[] functionNodeOf)
    {
        if (places.Count == 0)
        {
            return null;
        }
        List<(int Parent, int Node, int File, int Line)> frames = [(-1, 0, 0, 0)];
        Dictionary<(int, int, int, int), int> numbers = [];
        var frameOf = new int[addresses.Count];
        for (int node = 1; node < frameOf.Length; node++)
        {
            frameOf[node] = frameOf[addresses.Parent(node)];
            if (places.TryGetValue(addresses.Frame(node), out (int File, int Line) place))
            {
                (int, int, int, int) frame = (frameOf[node], functionNodeOf[node], place.File, place.Line);
                if (numbers.TryAdd(frame, frames.Count))
                {
                    frames.Add(frame);
                }
                frameOf[node] = numbers[frame];
            }
        }
        profile.Tables.Add(new ColumnTable("lines:frames")
            .With("parent", frames.Select(each => each.Parent).ToArray())
            .WithNodes("node", [.. frames.Select(each => each.Node)])
            .With("fn", frames.Select(each => each.Node == 0 ? 0 : profile.Tree.Frame(each.Node)).ToArray())
            .With("file", frames.Select(each => each.File).ToArray())
            .With("line", frames.Select(each => each.Line).ToArray()));
        profile.Tables.Add(RunsOf(profile.Time, frameOf));
        return frameOf;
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
