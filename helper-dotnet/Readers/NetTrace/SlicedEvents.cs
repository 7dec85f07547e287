namespace Dotflame.Decoder.NetTrace;

/// <summary>The kinds of events that dotflame's recorder takes in slices, by their names in server/capture/costly-events.ts.</summary>
internal sealed class SlicedEvents(TraceHeader header)
{
    public Slices Exceptions { get; } = new();
    public Slices Contention { get; } = new();
    public Slices Allocations { get; } = new();
    public Slices Requests { get; } = new();

    /// <summary>What happens inside requests: routing, calls and awaits.</summary>
    public Slices Details { get; } = new();

    private (string Name, Slices Slices, string Effect)[] All =>
    [
        ("exceptions", Exceptions, "so their counts are estimates"),
        ("contention", Contention, "so its times are estimates"),
        ("allocations", Allocations, "and scaled to the whole"),
        ("requests", Requests, "so their counts and totals are estimates, and the longest may be missing from the latencies"),
        ("details", Details, "so a route's errors, calls and split are estimated from the requests that fit into a slice, and graphs of requests and awaits hold only those"),
    ];

    public void Add(in TraceEvent current)
    {
        var reader = new ByteReader(current.Payload);
        string name = reader.TerminatedUtf16();
        Array.Find(All, each => each.Name == name).Slices?.Add(header.MsSinceStart(current.Ticks), (SliceEdge)reader.U32());
    }

    public void Finish(Profile profile, long endTicks)
    {
        Array.ForEach(All, each => each.Slices.Finish(header.MsSinceStart(endTicks)));
        foreach ((string name, Slices slices, string effect) in All.Where(each => each.Slices.HasGaps))
        {
            var warning = new Warning($"sliced-{name}", $"To spare the program, {(slices == Details ? "calls and awaits" : name)} {(slices == Contention ? "was" : "were")} recorded for {Math.Max(1, 100 * slices.RecordedShare):0}% of the time, {effect}.");
            profile.Warnings.Add(warning);
            profile.SpanGaps.AddRange(slices == Requests || slices == Details ? [warning] : []);
        }
    }
}
