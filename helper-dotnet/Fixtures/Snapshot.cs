namespace Dotflame.Fixtures;

/// <summary>What a written snapshot holds. Frames are texts: `Module!Ns.Type.Method(args)` or `[Native code]`.</summary>
public sealed class Snapshot
{
    public const long TicksPerMs = 10_000;

    public List<string> Frames { get; } = [];
    public List<ThreadTree> Threads { get; } = [];
}

/// <summary>Parallel columns. Node 0 is the root, and a parent comes before its children.</summary>
public sealed class ThreadTree(string name)
{
    public string Name { get; } = name;
    public List<int> Parent { get; } = [-1];
    public List<int> Frame { get; } = [-1];
    public List<long> OwnTicks { get; } = [0];

    /// <summary>Calls, or own samples. 0 asks for the default: one call, or a sample for each millisecond.</summary>
    public List<uint> Count { get; } = [0];

    public int NodeCount => Parent.Count;

    public int Add(int parent, int frame, long ownTicks = 0, uint count = 0)
    {
        Parent.Add(parent);
        Frame.Add(frame);
        OwnTicks.Add(ownTicks);
        Count.Add(count);
        return NodeCount - 1;
    }
}
