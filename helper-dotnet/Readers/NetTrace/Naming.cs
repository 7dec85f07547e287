using Dotflame.Decoder.Lines;
using Dotflame.Decoder.NetTrace.Lines;

namespace Dotflame.Decoder.NetTrace;

/// <summary>What the sources of names share while they fill in each frame's function.</summary>
internal sealed class Naming(IByteSource file, Profile profile, int frameCount, Action keepAlive)
{
    private long steps;

    public IByteSource File { get; } = file;
    public FunctionTable Functions { get; } = profile.Functions;
    public SourceTable Sources { get; } = profile.Sources;
    public LineFrames LineFrames { get; } = new(profile.Sources, frameCount);

    /// <summary>0 until the frame has a name.</summary>
    public int[] FunctionOfFrame { get; } = new int[frameCount];

    /// <summary>By frame, what the JIT inlined there, outermost first.</summary>
    public Dictionary<int, InlinedFrame[]> Inlined { get; } = [];

    public Dictionary<int, LinePoint[]> PointsOfFunction { get; } = [];

    public InlinedFrame[] InlinedAt(int frame) => Inlined.Count == 0 ? [] : Inlined.GetValueOrDefault(frame, []);

    /// <summary>Counts work that overlapping ranges could make quadratic.</summary>
    public void Step()
    {
        Limits.Check(++steps, Limits.AddressBindings, "overlaps between methods");
        if ((steps & 0xFFF) == 0)
        {
            keepAlive();
        }
    }

    /// <summary>Gives the remaining frames the unnamed function, and counts them.</summary>
    public int Finish()
    {
        int unnamed = FunctionOfFrame.AsSpan().Count(0);
        if (unnamed > 0)
        {
            FunctionOfFrame.AsSpan().Replace(0, Functions.Unnamed());
        }
        return unnamed;
    }
}
