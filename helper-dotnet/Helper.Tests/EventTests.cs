using static Dotflame.Decoder.Tests.Support.TraceBuilder;

namespace Dotflame.Decoder.Tests;

/// <summary>Orders of events that a recording cannot be made to show.</summary>
public sealed class EventTests : IDisposable
{
    private const int RestartStop = 3, RestartStart = 7, SuspendStop = 8, SuspendStart = 9, Tick = 10, Thrown = 80;
    private const int ContentionStart = 81, ContentionStop = 91, MethodLoad = 143, JitStart = 145, Sampled = 303;
    private readonly TempFolder temp = new();

    public void Dispose() => temp.Dispose();

    [Fact]
    public void APauseBeginsWhenTheSamplerLetsGoAndMayEndOnAnotherThread()
    {
        Decoded decoded = Decode(new TraceBuilder()
            .Runtime(SuspendStart, 1, 12, 1, 0).Runtime(SuspendStop, 1, 16).Runtime(RestartStart, 3, 29).Runtime(RestartStop, 3, 30)
            .Runtime(SuspendStart, 2, 10, 0, 0).Runtime(SuspendStop, 2, 11).Runtime(RestartStart, 2, 15).Runtime(RestartStop, 2, 17));
        Assert.Equal("""{"startMs":15,"durationMs":15}""", Assert.Single(decoded.Runtime("pauses")).ToJsonString());
    }

    [Fact]
    public void WaitsPairByThreadAndAnOpenOneLastsToTheEnd()
    {
        Decoded decoded = Decode(new TraceBuilder().Runtime(ContentionStop, 1, 5)
            .Runtime(ContentionStart, 1, 10).Runtime(ContentionStart, 2, 11).Runtime(ContentionStop, 1, 14).Runtime(Thrown, 1, 50));
        Assert.Equal([(10, 4), (11, 39)], decoded.Events("contention").Select(row => (row.StartMs, row.Weight)));
        Assert.Equal("[unknown type]", Assert.Single(decoded.Events("exceptions")).StackText);
    }

    [Fact]
    public void AHeapSizeCountsEveryGenerationAndBelongsToTheGcThatEndedOnItsThread()
    {
        const int GcStart = 1, GcEnd = 2, HeapStats = 4;
        byte[] sizes = Pack(1L, 99L, 2L, 99L, 4L, 99L, 8L, 99L, new byte[30]);
        Decoded decoded = Decode(new TraceBuilder().Runtime(HeapStats, 1, 1, sizes).Runtime(GcStart, 1, 2, 1, 2, 17)
            .Runtime(GcEnd, 2, 7, 1, 2).Runtime(GcEnd, 1, 5, 2, 0).Runtime(HeapStats, 2, 8, sizes, 16L, 99L).Runtime(HeapStats, 1, 6, sizes));
        Assert.Equal(["6 15 0", "8 31 2"], decoded.Runtime("heap").Select(size => $"{size["startMs"]} {size["bytes"]} {size["generation"]}"));
        Assert.Equal("InducedAggressive", (string?)decoded.Runtime("gcs")[0]["reason"]);
        Assert.Equal("2", decoded.Describe("coreCount"));
    }

    [Fact]
    public void AllocationSamplesReplaceTicks()
    {
        Decoded decoded = Decode(new TraceBuilder().Runtime(Tick, 1, 5, 100_000, 0).Runtime(Sampled, 1, 6, 0, (short)0, 0, "Big", 0, 102_400L, 0L));
        EventRow row = Assert.Single(decoded.Events("allocations"));
        Assert.Equal("Big", row.StackText);
        Assert.Equal(102_400 / (1 - 1 / Math.E), row.Weight, tolerance: 1);
    }

    [Fact]
    public void NestedCompilationIsNotCountedTwice()
    {
        static byte[] Started(long id) => Pack(id, 1L, 0, 0, "T", $"M{id}", "void  ()");
        static byte[] Loaded(long id, int tier) => Pack(id, 1L, id * 100, 100, 0, tier << 7, "T", $"M{id}", "void  ()");
        Decoded decoded = Decode(new TraceBuilder().Runtime(JitStart, 1, 10, Started(1)).Runtime(JitStart, 1, 12, Started(2))
            .Runtime(MethodLoad, 1, 15, Loaded(2, tier: 5)).Runtime(MethodLoad, 1, 20, Loaded(1, tier: 4)).Rundown());
        Assert.Equal(["App T.M1 7 true", "App T.M2 3 false"],
            decoded.Runtime("jit").Select(entry => $"{entry["module"]} {entry["name"]} {entry["durationMs"]} {entry["isBackground"]}"));
    }

    [Fact]
    public void Version6DescribesCounters()
    {
        byte[] trace = new Version6Builder(compressed: true).Counter(11, "queue", 2.5).Counter(21, "queue", double.NaN).Counter(31, "queue", 4).ToBytes();
        Assert.Equal("""{"provider":"Shop","name":"queue","displayName":"queue","unit":"","tags":"","timeMs":[10,30],"values":[2.5,4]}""",
            Assert.Single(Decoded.From(temp.Write("x.nettrace", trace)).Runtime("counters")).ToJsonString());
    }

    private Decoded Decode(TraceBuilder trace) => Decoded.From(temp.Write("x.nettrace", trace.ToBytes()));
}
