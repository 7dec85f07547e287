namespace Dotflame.Decoder.Tests;

public sealed class DtpTests : IDisposable
{
    private const ushort TreeSection = 0x1100;
    private const ushort TotalsSection = 0x1102;

    // Small enough for one-byte offsets and times.
    private const string Stacks = """
        Main 0.001
        Main;App!Shop.Cart..ctor() 0.002 1
        Main;App!Shop.Cart..ctor();Lib!Walk+Inner.Step(int32) 0.003 2
        Main;App!Shop.Cart..ctor();Lib!Walk+Inner.Step(int32);Lib!Walk+Inner.Step(int32) 0.004 7
        Main;[Native code] 0.005 3
        Wörker 2 0
        Wörker 2;App!Shop.Cart..ctor() 0.006 4
        """;

    private readonly TempFolder temp = new();

    public static IEnumerable<object[]> Widths =>
        from offsetWidth in Enumerable.Range(1, 8) from timeWidth in Enumerable.Range(1, 8) select new object[] { offsetWidth, timeWidth };

    public void Dispose() => temp.Dispose();

    [Theory]
    [MemberData(nameof(Widths))]
    public void EveryWidthRoundTripsInBothContainers(int offsetWidth, int timeWidth)
    {
        var sections = Sections(Stacks, new() { OffsetWidth = offsetWidth, TimeWidth = timeWidth, Tracing = true });
        Assert.Equal([0, (byte)offsetWidth, 0, (byte)timeWidth], sections.First(section => section.Type == TreeSection).Bytes[14..18]);
        AssertLines(Stacks, Decoded.From(Write(sections, family: false)));
        AssertLines(Stacks, Decoded.From(Write(sections, family: true)));
    }

    [Fact]
    public void TimesUseAllEightBytes() =>
        Assert.Equal(9e14, Decoded.From(Write(Sections("Main;App!T.M() 900000000000000"))).TotalMs);

    [Fact]
    public void MethodsInTheOverflowTableAreNamed()
    {
        var sections = Sections(Stacks, new() { Overflow = true });
        Assert.Equal(2, BitConverter.ToInt32(sections.Single(section => section.Type == 0x0120).Bytes));
        AssertLines(Stacks, Decoded.From(Write(sections)));
    }

    [Theory]
    [InlineData(8, false, "sampling", "samples", null)]
    [InlineData(9, true, "tracing", "calls", "4242")]
    public void TheHeaderDescribesTheSnapshot(ushort version, bool tracing, string payloadType, string counts, string? processId)
    {
        var decoded = Decoded.From(Write(Sections(Stacks, new() { HeaderVersion = version, Tracing = tracing })));
        string[] fields = ["payloadType", "counts", "processId", "program", "runtime", "os", "startedAt", "durationMs"];
        Assert.Equal([payloadType, counts, processId, "App.dll", ".NET 9.0.1", "Linux", "2025-01-02T03:04:05.000Z", "0.015"], fields.Select(decoded.Describe));
        Assert.Equal(("main", null), (decoded.Thread(0, "role"), decoded.Thread(1, "role")));
    }

    [Theory]
    [InlineData(false)]
    [InlineData(true)]
    public void AnUnknownHeaderStillGivesTheTrees(bool tracing)
    {
        var decoded = Decoded.From(Write(Sections(Stacks, new() { HeaderVersion = 10, Tracing = tracing })));
        AssertLines(Stacks, decoded);
        Assert.Equal(["unknown-header"], decoded.Warnings.Keys);
    }

    [Theory]
    [InlineData(null, null)]
    [InlineData("Rdtsc", null)]
    [InlineData("ThreadTime", "ThreadTime, a clock that stops while its thread waits")]
    [InlineData("ThreadCycleTime", "processor time, not wall-clock time")]
    [InlineData("Sundial", "Sundial, a clock that dotflame does not know")]
    public void AClockOtherThanTheWallClockIsNamed(string? meter, string? words)
    {
        var decoded = Decoded.From(Write(Sections(Stacks, new() { MeterKind = meter })));
        AssertLines(Stacks, decoded);
        Assert.Equal(words is null ? [] : ["time-measurement"], decoded.Warnings.Keys);
        Assert.All(decoded.Warnings.Values, message => Assert.Contains(words!, message));
    }

    [Fact]
    public void SignaturesKeepTheirSpellingAndOverloadsStayApart()
    {
        string stacks = $"""
            Main 0
            Main;App!T.M(!0,!!1&,wchar*,unsigned int8[][],float64[,],value class System.DateTime) 1 1
            Main;App!T.M(class System.Func`2<class System.String,class A.List`1<int>[]>,bool) 2 1
            Main;App!T.Parse(int32) 3 1
            Main;App!T.Parse(int32)`2 4 1
            Main;App!T.op_Explicit(class T) : int32 5 1
            Main;App!T.op_Explicit(class T) : int64 6 1
            Main;App!T.Deep(int32{new string('*', 60_000)}) 7 1
            Main;[dotTrace frame 6] 8 1
            """;
        AssertLines(stacks, Decoded.From(Write(Sections(stacks))));
    }

    [Fact]
    public void AnEndlessSignatureIsRefused() =>
        Assert.Contains("limit", Decoded.Refusal(Write(Sections($"Main;App!T.M(int32{new string('*', 500_000)}) 1"))));

    [Fact]
    public void AStackPastTheDepthLimitIsRefused() =>
        Assert.Contains("frames in a stack", Decoded.Refusal(Write(Sections($"Main{string.Concat(Enumerable.Repeat(";A!T.M()", Limits.Depth + 1))} 1"))));

    [Fact]
    public void AGeneratedTreeKeepsItsNodesAndTime()
    {
        Snapshot snapshot = RandomSnapshot.Generate(50_000, seed: 3);
        var decoded = Decoded.From(Write(DtpWriter.Sections(snapshot, new())));
        Assert.Equal(50_000, decoded.Rows.Length);
        Assert.Equal(snapshot.Threads.Sum(thread => thread.OwnTicks.Sum()) / (double)Snapshot.TicksPerMs, decoded.TotalMs, 0.001);
        Assert.InRange(decoded.Rows.Max(row => row.Stack.Length), 20, 110);
    }

    [Theory]
    [InlineData(0x0100)]
    [InlineData(0x0120)]
    [InlineData(0x1000)]
    [InlineData(TreeSection)]
    [InlineData(TotalsSection)]
    public void AnUnknownVersionOfANeededSectionIsRefused(ushort type)
    {
        var sections = Sections(Stacks, new() { Overflow = true }).ConvertAll(section => section.Type == type ? section with { Version = 77 } : section);
        Assert.Contains($"Section 0x{type:X4} of this dotTrace snapshot has version 77", Decoded.Refusal(Write(sections)));
    }

    [Theory]
    [InlineData(TreeSection, 23, "fails the snapshot's own check")]
    [InlineData(TreeSection, 24, "a subtree does not start")]
    [InlineData(TreeSection, 25, "a node's total is not")]
    [InlineData(TreeSection, 27, "totals of function")]
    [InlineData(TotalsSection, 3, "do not list")]
    [InlineData(TotalsSection, 12, "totals of function")]
    [InlineData(TotalsSection, 13, "totals of function")]
    [InlineData(TotalsSection, 21, "totals of function")]
    public void AFailedCheckIsAnError(ushort type, int offset, string cause)
    {
        var sections = Sections(Stacks, new() { Tracing = true });
        sections.First(section => section.Type == type).Bytes[offset]--;
        Assert.Contains(cause, Decoded.Refusal(Write(sections)));
    }

    [Fact]
    public void AMissingOrShortPartIsNamedWithoutItsFolder()
    {
        string index = Write(Sections(Stacks), family: true);
        File.WriteAllBytes(index + ".0002", File.ReadAllBytes(index + ".0002")[..^1]);
        Assert.StartsWith("x.dtp.0002 is truncated", Decoded.Refusal(index));
        File.Delete(index + ".0001");
        Assert.StartsWith("x.dtp.0001 is missing", Decoded.Refusal(index));
    }

    [Fact]
    public void DamageAnywhereGivesAResultOrAClearError()
    {
        byte[] intact = File.ReadAllBytes(Write(Sections(Stacks, new() { Overflow = true })));
        Damage.AssertSurvived(intact, temp);
    }

    [Fact]
    public void OnlyDebugBuildsAreListed()
    {
        const string Mixed = "Main;App!T.M();System.Linq!T.N() 1";
        Assert.Null(Decoded.From(Write(Sections(Mixed))).Describe("debugModules"));
        Assert.Equal("""["App"]""", Decoded.From(Write(Sections(Mixed, new() { DebugBuild = true }))).Json["description"]!["debugModules"]!.ToJsonString());
    }

    private static List<RawSection> Sections(string stacks, DtpOptions? options = null) => DtpWriter.Sections(StacksText.Parse(stacks), options ?? new());

    private static void AssertLines(string expected, Decoded decoded) => Assert.Equal(
        expected.ReplaceLineEndings("\n").Split('\n').Order(),
        decoded.Rows.Select(row => decoded.Thread(row.Thread, "name") + (row.Stack.Length == 0 ? $" {row.Ms}" : $";{row.StackText} {row.Ms} {row.Count}")).Order());

    private string Write(List<RawSection> sections, bool family = false)
    {
        ContainerWriter.Write(temp.PathOf("x.dtp"), sections, family);
        return temp.PathOf("x.dtp");
    }
}
