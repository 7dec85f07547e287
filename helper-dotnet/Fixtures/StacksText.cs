using System.Text.RegularExpressions;

namespace Dotflame.Fixtures;

/// <summary>Reads lines of `thread;frame;frame ownMs [calls]`. Repeated stacks add up.</summary>
public static partial class StacksText
{
    public static Snapshot Parse(string text)
    {
        var snapshot = new Snapshot();
        var frames = new Dictionary<string, int>();
        var nodes = new Dictionary<(ThreadTree, int Parent, int Frame), int>();
        foreach (string line in text.Split('\n', StringSplitOptions.RemoveEmptyEntries | StringSplitOptions.TrimEntries))
        {
            // A root has no calls, so `Worker 2 15` is 15 ms on the thread `Worker 2`.
            Match match = (line.Contains(';') ? StackLine() : RootLine()).Match(line);
            if (!match.Success)
            {
                throw new FormatException($"No time at the end of: {line}");
            }
            string[] names = match.Groups["stack"].Value.Split(';');
            ThreadTree? thread = snapshot.Threads.Find(known => known.Name == names[0]);
            if (thread is null)
            {
                snapshot.Threads.Add(thread = new ThreadTree(names[0]));
            }
            int node = 0;
            foreach (string name in names.Skip(1))
            {
                if (frames.TryAdd(name, frames.Count))
                {
                    snapshot.Frames.Add(name);
                }
                var key = (thread, node, frames[name]);
                node = nodes.TryGetValue(key, out int child) ? child : nodes[key] = thread.Add(node, frames[name]);
            }
            thread.OwnTicks[node] += (long)(decimal.Parse(match.Groups["ms"].Value) * Snapshot.TicksPerMs);
            thread.Count[node] += match.Groups["calls"].Success ? uint.Parse(match.Groups["calls"].Value) : 0;
        }
        return snapshot;
    }

    [GeneratedRegex(@"^(?<stack>.*?) +(?<ms>[\d.]+)( +(?<calls>\d+))?$")]
    private static partial Regex StackLine();

    [GeneratedRegex(@"^((?<stack>.*?) +)?(?<ms>[\d.]+)$")]
    private static partial Regex RootLine();
}
