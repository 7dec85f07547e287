namespace Dotflame.Decoder.NetTrace;

/// <summary>The kinds of events that dotflame's recorder takes in slices, by their names in server/capture/costly-events.ts.</summary>
internal sealed class SlicedEvents(TraceHeader header)
{
    public const string SamplesName = "samples";

    /// <summary>Those of the runtime's sampler.</summary>
    public Slices Samples { get; } = new();

    /// <summary>Known only where samples have gaps, in which no event may show that the recording went on.</summary>
    public long EndTicks { get; private set; } = long.MinValue;
    public Slices Exceptions { get; } = new();
    public Slices Contention { get; } = new();
    public Slices Allocations { get; } = new();
    public Slices Requests { get; } = new();

    /// <summary>What happens inside requests: routing, calls and awaits.</summary>
    public Slices Details { get; } = new();

    private (string Name, Slices Slices, string Effect)[] All =>
    [
        (SamplesName, Samples, "so the split of each thread's time is an estimate, and brief work may be missing"),
        ("exceptions", Exceptions, "so their counts are estimates"),
        ("contention", Contention, "so its times are estimates"),
        ("allocations", Allocations, "and scaled to the whole"),
        ("requests", Requests, "so their counts and totals are estimates, and the longest may be missing from the latencies"),
        ("details", Details, "so their totals and errors are estimates, and their graphs hold only what fits into a slice"),
    ];

    /// <summary>Tells whether a slice of samples begins.</summary>
    public bool Add(in TraceEvent current)
    {
        var reader = new ByteReader(current.Payload);
        (string name, var edge) = (reader.TerminatedUtf16(), (SliceEdge)reader.U32());
        Array.Find(All, each => each.Name == name).Slices?.Add(header.MsSinceStart(current.Ticks), edge);
        EndTicks = (name, edge) is (SamplesName, SliceEdge.RecordingEnds) ? current.Ticks : EndTicks;
        return (name, edge) is (SamplesName, SliceEdge.Begins);
    }

    public void Finish(Profile profile, long endTicks)
    {
        Array.ForEach(All, each => each.Slices.Finish(header.MsSinceStart(endTicks)));
        profile.Description.AwaitsShare = Details.HasGaps ? Details.RecordedShare : null;
        foreach ((string name, Slices slices, string effect) in All.Where(each => each.Slices.HasGaps))
        {
            var warning = new Warning($"sliced-{name}", $"To spare the program, {(slices == Details ? "calls and awaits" : name)} {(slices == Contention ? "was" : "were")} recorded for {Math.Max(1, 100 * slices.RecordedShare):0}% of the time, {effect}.");
            profile.Warnings.Add(warning);
            profile.SpanGaps.AddRange(slices == Requests || slices == Details ? [warning] : []);
        }
    }
}
