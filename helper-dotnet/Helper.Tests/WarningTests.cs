namespace Dotflame.Decoder.Tests;

/// <summary>Which warning applies, and when none does.</summary>
public sealed class WarningTests : IDisposable
{
    private readonly TempFolder temp = new();

    public void Dispose() => temp.Dispose();

    [Fact]
    public void ARealNativeAotProgramIsRecognised()
    {
        var decoded = Decoded.From(Folders.Case("native-aot.nettrace"));
        Assert.Equal(["native-aot"], decoded.Warnings.Keys);
        Assert.Null(decoded.Describe("coreCount"));
    }

    [Fact]
    public void NativeAotIsToldByItsHeaderOrItsRundown()
    {
        Assert.Equal(["native-aot"], Warnings(Sampled(new TraceBuilder(coreCount: 0xFFFF)).ToBytes()));
        Assert.Equal(["native-aot"], Warnings(Sampled(new TraceBuilder()).Rundown().ToBytes()));
        Assert.Equal(["no-rundown"], Warnings(Sampled(new TraceBuilder()).ToBytes()));
    }

    [Fact]
    public void AnAddedLineEndAndOneLateSampleInManyChangeNothing()
    {
        var trace = new TraceBuilder();
        for (int ms = 1; ms <= 200; ms++)
        {
            trace.Sample(1, ms == 100 ? 98 : ms, 2, 110);
        }
        Assert.Empty(Warnings([.. trace.Rundown(("A", 100)).ToBytes(), .. "\r\n"u8]));
    }

    [Fact]
    public void ARundownIsNotMissedWhereEverythingHasItsName()
    {
        const int ModuleLoad = 152;
        Assert.Equal(["no-rundown"], Warnings(Sampled(new TraceBuilder().Load("A", 100, 0)).ToBytes()));
        Assert.Empty(Warnings(Sampled(new TraceBuilder().Runtime(ModuleLoad, 1, 0, 1L, 0L, 0L, "App.dll").Load("A", 100, 0)).ToBytes()));
    }

    private static TraceBuilder Sampled(TraceBuilder trace) => trace.Sample(1, 1, 2, 110).Sample(1, 5, 2, 110);

    private string[] Warnings(byte[] trace) => [.. Decoded.From(temp.Write("x.nettrace", trace)).Warnings.Keys];
}
