namespace Dotflame.Decoder.NetTrace;

/// <summary>Stored in recordings, so the numbers must not change.</summary>
internal enum SliceEdge { Ends, Begins, RecordingEnds }

/// <summary>When one kind of costly events was recorded. The first slice begins with the recording, and often lasts to its end.</summary>
internal sealed class Slices
{
    /// <summary>A part of a slice, whose events also stand for a part of a gap.</summary>
    private readonly record struct StandIn(double FromMs, double ToMs, double GapFromMs, double GapToMs)
    {
        public double Weight => (GapToMs - GapFromMs) / (ToMs - FromMs);

        public bool Holds(double timeMs) => timeMs >= FromMs && timeMs < ToMs;

        /// <summary>How much of the gap the part before this time stands for.</summary>
        public double GapBefore(double timeMs) => Weight * (Math.Clamp(timeMs, FromMs, ToMs) - FromMs);
    }

    /// <summary>A slice that lasted longer was quiet, and only its end is like the gap after it.</summary>
    private const double LongestEvenMs = 6000, EndMs = 200;

    /// <summary>The exception that fails a request comes within this time of its end.</summary>
    private const double LastMomentsMs = 20;
    private readonly List<(double AtMs, SliceEdge Edge)> edges = [];
    private readonly List<double> starts = [0];
    private readonly List<double> ends = [];

    /// <summary>For each slice: for the gap before it, and for the one after it. Each takes half of a gap between two slices.</summary>
    private readonly List<StandIn> standIns = [];
    private double gapFactor = 1;

    public bool HasGaps { get; private set; }

    /// <summary>Of the recording's time.</summary>
    public double RecordedShare { get; private set; } = 1;

    public void Add(double atMs, SliceEdge edge) => edges.Add((atMs, edge));

    public void Finish(double endMs)
    {
        foreach ((double atMs, SliceEdge edge) in edges.OrderBy(each => each.AtMs))
        {
            if ((edge == SliceEdge.Begins) == (starts.Count == ends.Count))
            {
                (edge == SliceEdge.Begins ? starts : ends).Add(atMs);
                HasGaps |= edge == SliceEdge.Ends;
                endMs = edge == SliceEdge.RecordingEnds ? atMs : Math.Max(endMs, atMs);
            }
        }
        ends.AddRange(starts.Count > ends.Count ? [double.PositiveInfinity] : []);
        double recordedMs = 0;
        // A recording that was armed can begin in a gap, and then has no slice that stands for that gap's first half.
        double MiddleOfGap(int after) => ends[after] < 1 ? 0 : (ends[after] + starts[after + 1]) / 2;
        for (int slice = 0; slice < starts.Count && HasGaps; slice++)
        {
            (double fromMs, double toMs) = (starts[slice], Math.Max(starts[slice] + 1, Math.Min(ends[slice], endMs)));
            double evenMs = slice == 0 || toMs - fromMs > LongestEvenMs ? Math.Min(EndMs, toMs - fromMs) : toMs - fromMs;
            standIns.Add(new(fromMs, fromMs + evenMs, slice == 0 ? fromMs : MiddleOfGap(slice - 1), fromMs));
            standIns.Add(new(toMs - evenMs, toMs, toMs, Math.Max(toMs, slice + 1 < starts.Count ? MiddleOfGap(slice) : endMs)));
            RecordedShare = (recordedMs += toMs - fromMs) / Math.Max(toMs, endMs);
        }
    }

    /// <summary>A program is faster in a gap, where no event slows it. A counter of the same events says by how much.</summary>
    public void Calibrate(IEnumerable<double> timesMs, List<CounterPoint>? counted)
    {
        if (!HasGaps || counted is not [var first, .., var last])
        {
            return;
        }
        List<double> times = [.. timesMs.Where(timeMs => WeightAt(timeMs) > 0).Order()];
        int CountIn(double fromMs, double toMs) => Math.Abs(times.BinarySearch(toMs)) - Math.Abs(times.BinarySearch(fromMs));
        double expected = standIns.Sum(each => CountIn(each.FromMs, each.ToMs) / (each.ToMs - each.FromMs) * Math.Max(0, Math.Min(last.TimeMs, each.GapToMs) - Math.Max(first.TimeMs, each.GapFromMs)));
        gapFactor = expected > 0 ? Math.Max(0, counted.Skip(1).Sum(point => point.Value) - CountIn(first.TimeMs, last.TimeMs)) / expected : 1;
    }

    /// <summary>The end of the slice that holds this time, or of the one before its gap. Infinite for one that lasts as long as the trace.</summary>
    public double EndAround(double timeMs) => ends[SliceAt(timeMs)];

    /// <summary>Whether what was going on at this time, and is not seen to end, may have ended in a gap.</summary>
    public bool IsGapAfter(double timeMs) => HasGaps && standIns[2 * SliceAt(timeMs) + 1].Weight > 0;

    /// <summary>How many events one stands for. It is 0 for those that came while their session started or stopped.</summary>
    public double WeightAt(double timeMs)
    {
        int slice = SliceAt(timeMs);
        double For(StandIn standIn) => standIn.Holds(timeMs) ? gapFactor * standIn.Weight : 0;
        return !HasGaps ? 1 : timeMs >= ends[slice] ? 0 : 1 + For(standIns[2 * slice]) + For(standIns[2 * slice + 1]);
    }

    /// <summary>How many requests one stands for by what came just before its end. It is 0 unless that lay in one slice.</summary>
    public double WeightOfEnd(double startMs, double endMs) => !HasGaps || endMs < EndAround(Math.Max(startMs, endMs - LastMomentsMs)) ? WeightAt(endMs) : 0;

    /// <summary>Where a moment lies once each slice is stretched over the parts of the gaps that it stands for.</summary>
    public double Stretch(double timeMs)
    {
        int slice = SliceAt(timeMs);
        (StandIn before, StandIn after) = (standIns[2 * slice], standIns[2 * slice + 1]);
        return before.GapFromMs + Math.Clamp(timeMs, before.FromMs, after.ToMs) - before.FromMs + before.GapBefore(timeMs) + after.GapBefore(timeMs);
    }

    private int SliceAt(double timeMs) => starts.BinarySearch(timeMs) is int found && found >= 0 ? found : Math.Max(0, ~found - 1);
}
