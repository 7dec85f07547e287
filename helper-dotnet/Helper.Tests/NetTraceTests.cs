namespace Dotflame.Decoder.Tests;

public sealed class NetTraceTests : IDisposable
{
    private const int External = 1;
    private const int Managed = 2;
    private readonly TempFolder temp = new();

    public void Dispose() => temp.Dispose();

    [Fact]
    public void ASampleWeighsTheTimeUntilItsThreadsNext()
    {
        Decoded decoded = Decode(new TraceBuilder()
            .Sample(thread: 7, atMs: 10, Managed, 100, 200)
            .Sample(thread: 8, atMs: 11, External)
            .Sample(thread: 7, atMs: 12, Managed, 100, 200)
            .SequencePoint()
            .Sample(thread: 7, atMs: 15, Managed, 199, 350) // the same methods, one in its second tier
            .Sample(thread: 7, atMs: 20, External, 100, 200)
            .Sample(thread: 7, atMs: 50, Managed, 100, 400, 401)
            .Rundown(("A", 100), ("B", 200), ("B", 300), ("Unused", 500)));
        Assert.Equal(
        [
            (0, "App!T.A(int32);App!T.B(int32)", 10, 10, 3u, Managed),
            (1, "", 11, 0, 1u, External),
            (0, "App!T.A(int32);App!T.B(int32)", 20, 30, 1u, External),
            (0, "App!T.A(int32);[unnamed frame];[unnamed frame]", 50, 0, 1u, Managed),
        ], decoded.Rows.Select(row => (row.Thread, row.StackText, (int)row.StartMs, (int)row.Ms, row.Count, (int)row.SampleType)));
        Assert.Equal(("50", "main", null), (decoded.Describe("durationMs"), decoded.Thread(0, "role"), decoded.Thread(1, "role")));
        Assert.Empty(decoded.Warnings);
    }

    [Fact]
    public void ReusedCodeIsNamedAfterTheMethodThatWasThere()
    {
        Decoded decoded = Decode(new TraceBuilder()
            .Sample(7, 10, Managed, 110).Unload("Old", 100, atMs: 20).Sample(7, 30, Managed, 120).Rundown(("New", 100)));
        Assert.Equal(["T.Old", "T.New"], decoded.Rows.Select(row => row.Stack[0].Name));
    }

    [Fact]
    public void WithoutARundownLoadEventsGiveNames()
    {
        Decoded decoded = Decode(new TraceBuilder().Load("A", 100, atMs: 1).Sample(7, 10, Managed, 900, 100));
        Assert.Equal(["[unnamed frame]", "T.A"], decoded.Rows.Single().Stack.Select(frame => frame.Name));
        Assert.Equal(["no-rundown"], decoded.Warnings.Keys);
    }

    [Fact]
    public void LostEventsAreCountedFromGapsAndSequencePoints()
    {
        Decoded decoded = Decode(new TraceBuilder().Sample(7, 1, Managed).Lose(3).Sample(7, 2, Managed).Rundown().Lose(4).SequencePoint());
        Assert.StartsWith("7 events", decoded.Warnings["events-lost"]);
    }

    [Fact]
    public void AClockThatStepsBackGivesNoNegativeWeight()
    {
        Decoded decoded = Decode(new TraceBuilder().Sample(7, 10, Managed).Sample(7, 5, External).Sample(7, 12, Managed).Rundown(("A", 100)));
        Assert.Equal([0, 2, 0], decoded.Rows.Select(row => row.Ms));
        Assert.Equal(["events-repaired"], decoded.Warnings.Keys);
    }

    [Fact]
    public void ATruncatedTraceKeepsItsWholeBlocks()
    {
        byte[] bytes = new TraceBuilder().Sample(7, 10, Managed, 110).Sample(7, 14, Managed).Sample(7, 99, Managed).ToBytes();
        var decoded = Decoded.From(temp.Write("x", bytes[..^10]));
        Assert.Equal(4, decoded.TotalMs);
        Assert.Equal(["cut-short", "no-rundown"], decoded.Warnings.Keys);
    }

    [Fact]
    public void ATraceWithoutSamplesOpensEmptyAndSaysHowToRecordThem()
    {
        Decoded decoded = Decode(new TraceBuilder().Rundown(("A", 100)));
        Assert.Empty(decoded.Rows);
        Assert.Equal("events", decoded.Describe("payloadType"));
        Assert.Contains("SampleProfiler", decoded.Warnings["no-samples"]);
    }

    [Fact]
    public void DamageAnywhereGivesAResultOrAClearError() =>
        Damage.AssertSurvived(new TraceBuilder().Sample(7, 10, Managed, 100, 200).SequencePoint().Rundown(("A", 100)).ToBytes(), temp);

    private Decoded Decode(TraceBuilder trace) => Decoded.From(temp.Write("x", trace.ToBytes()));
}
