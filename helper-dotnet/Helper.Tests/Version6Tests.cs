using Dotflame.Decoder.NetTrace;
using Microsoft.Diagnostics.Tracing.Etlx;

namespace Dotflame.Decoder.Tests;

public sealed class Version6Tests : IDisposable
{
    private readonly TempFolder temp = new();

    public void Dispose() => temp.Dispose();

    /// <summary>Two processes hold different code at one address, and a thread index changes hands.</summary>
    internal static Version6Builder Machine(bool compressed) => new Version6Builder(compressed)
        .Thread(1, 10, 10, "").Thread(2, 20, 21, "wörker").Process(1, "shop").Process(2, "db")
        .Map(1, 1, 0x1000, "/lib/libc.so.6", "start").Map(2, 2, 0x1000, "/bin/db", "query")
        .Map(1, 3, 0x8000, "/memfd:doublemapper (deleted)", "void [App] T::A(int32)[QuickJitted]", "void [App] T::A(int32)[OptimizedTier1]")
        .Cpu(1, 11, 1, 0x1000, 0x8010).Cpu(1, 13, 1, 0x1000, 0x8110).Cpu(2, 14, 3, 0x1000)
        .Flush(20, lostEvents: 5).Thread(2, 10, 10, "")
        .SwitchOut(2, 21, 30, 0x1000).Cpu(2, 61, 1, 0x1000).Cpu(2, 91, 1, 0x1000);

    [Theory]
    [InlineData(true)]
    [InlineData(false)]
    public void KernelSamplesWeighTheirPeriodAndResolvePerProcess(bool compressed)
    {
        Decoded decoded = Decode(Machine(compressed));
        Assert.Equal(
        [
            (0, "libc.so.6!start;App!T.A(int32)", 10, 4, 2u),
            (1, "db!query", 13, 6, 1u),
            (0, "libc.so.6!start;[off CPU]", 20, 30, 1u),
            (0, "libc.so.6!start", 60, 2, 1u),
            (0, "libc.so.6!start", 90, 2, 1u),
        ], decoded.Rows.Select(row => (row.Thread, row.StackText, (int)row.StartMs, (int)row.Ms, row.Count)));
        Assert.Equal(("10/10", "shop (10)", "20/21", "db (20): wörker"), (decoded.Thread(0, "id"), decoded.Thread(0, "name"), decoded.Thread(1, "id"), decoded.Thread(1, "name")));
        Assert.Equal([4, 4, 5, 4, 4], decoded.Rows.Select(row => (int)row.SampleType));
        Assert.Null(decoded.Describe("stackCap"));
        Assert.Equal("2", decoded.Describe("coreCount"));
        Assert.StartsWith("5 events", Assert.Single(decoded.Warnings).Value);
    }

    [Theory]
    [InlineData(true)]
    [InlineData(false)]
    public void TraceEventReadsTheSameEventsThreadsStacksAndNames(bool compressed)
    {
        string path = temp.Write("x.nettrace", Machine(compressed).ToBytes());
        using var log = new TraceLog(TraceLog.CreateFromEventPipeDataFile(path));
        var theirs = log.Events.Where(item => item.ProviderName == "Universal.Events")
            .Select(item => $"{item.ProcessID}/{item.ThreadID} {string.Join(';', Names(item.CallStack()))}").ToList();
        var decoded = Decoded.From(path);
        var ours = decoded.Rows.SelectMany(row => Enumerable.Repeat(
            $"{decoded.Thread(row.Thread, "id")} {string.Join(';', row.Stack.Where(frame => frame.Kind == 0).Select(frame => frame.Name + frame.Signature))}", (int)row.Count));
        Assert.Equal(6, theirs.Count);
        Assert.Equal(theirs, ours);
        Assert.Equal("db", log.Processes.Single(process => process.ProcessID == 20).Name);
    }

    [Fact]
    public void TheRuntimesSamplerReadsAsInVersion4AndAsInTraceEvent()
    {
        string path = temp.Write("x.nettrace", new Version6Builder(compressed: true)
            .Thread(1, 7, 8, "pool").Sample(1, 10, 0x1010).Sample(1, 15, 0x1020).Rundown(1, "A", 0x1000).ToBytes());
        var decoded = Decoded.From(path);
        Assert.Equal([("App!T.A(int32)", 5.0, 2u)], decoded.Rows.Select(row => (row.StackText, row.Ms, row.Count)));
        Assert.Equal(("8", "pool", "7", "100"), (decoded.Thread(0, "id"), decoded.Thread(0, "name"), decoded.Describe("processId"), decoded.Describe("stackCap")));
        Assert.Empty(decoded.Warnings);

        using var log = new TraceLog(TraceLog.CreateFromEventPipeDataFile(path));
        Assert.Equal([(7, 8, 9.0, 0x1010UL), (7, 8, 14.0, 0x1020UL)], log.Events.Where(item => item.CallStack() is not null)
            .Select(item => (item.ProcessID, item.ThreadID, item.TimeStampRelativeMSec, item.CallStack().CodeAddress.Address)));
    }

    [Fact]
    public void AWaitBeginsAtItsEventAndTheTraceLastsUntilItsEnd()
    {
        Row wait = Assert.Single(Decoded.From(Folders.Case("v6-wait-5s.nettrace")).Rows, row => row.SampleType == 5);
        Assert.Equal((100, 5000), (wait.StartMs, wait.Ms));
        Decoded early = Decode(new Version6Builder(compressed: true).Thread(1, 7, 8, "").SwitchOut(1, 0, 41, 5));
        Assert.Equal((0, 40, "40"), (early.Rows[0].StartMs, early.TotalMs, early.Describe("durationMs")));
    }

    [Fact]
    public void AKernelsCpuSampleIsOnTheCpuWhateverItsFrames()
    {
        var decoded = Decoded.From(Folders.Case("v6-cpu-only.nettrace"));
        Assert.Equal(1000, decoded.Rows.Where(row => row.SampleType == 4).Sum(row => row.Ms));
    }

    [Fact]
    public void TheRuntimesSamplesAreNotMissedBesideAllOfTheKernels() =>
        Assert.DoesNotContain("samples-ignored", Decode(Machine(compressed: true).Sample(2, 95, 0x1000)).Warnings.Keys);

    [Fact]
    public void WhatIsSkippedOrAssumedIsSaid()
    {
        Decoded decoded = Decode(new Version6Builder(compressed: true, periodNs: "")
            .Thread(1, 7, 8, "").Block(99, [1, 2, 3]).Sample(1, 2, 5).Sample(1, 50, 5).Cpu(1, 60, 3, 5));
        Assert.Equal(3, decoded.TotalMs);
        Assert.Equal(["unknown-blocks", "period-assumed", "samples-ignored", "no-symbols"], decoded.Warnings.Keys);
    }

    [Theory]
    [InlineData("valuetype [Net]N.Error [My Lib] A+B::Go(class [Lib]S.Handle,valuetype Interop/Error&)[Tier0]", "My Lib", "A+B.Go", "(class S.Handle,value class Error&)")]
    [InlineData("instance void [App] L`1[System.__Canon]::.ctor(string[],uint8,native int)", "App", "L`1[System.__Canon]..ctor", "(class System.String[],unsigned int8,int)")]
    [InlineData("WKS::gc_heap::mark(int) [clone .cold]", "libcoreclr.so", "WKS::gc_heap::mark(int) [clone .cold]", "")]
    public void SymbolsAreSpelledAsInMethodEvents(string symbol, string module, string name, string signature) =>
        Assert.Equal((module, name, signature), SymbolName.Split(symbol, "/dotnet/libcoreclr.so"));

    private static IEnumerable<string> Names(TraceCallStack? stack) =>
        stack is null ? [] : [.. Names(stack.Caller), stack.CodeAddress.FullMethodName.Replace("::", ".")];

    private Decoded Decode(Version6Builder trace) => Decoded.From(temp.Write("x", trace.ToBytes()));
}
