using System.Text;
using Dotflame.Decoder.Model;
using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.NetTrace.Events;

namespace Dotflame.Decoder.Tests;

public sealed class ExceptionTests : IDisposable
{
    private const string Providers = "Microsoft-Windows-DotNETRuntime:0x8018:4";
    private readonly TempFolder temp = new();

    public void Dispose() => temp.Dispose();

    [Fact]
    public void RethrowsAreCountedApartAndOnlyNewExceptionsGiveMessages()
    {
        var decoded = Decoded.From(Recording.Of(temp, Providers, "rethrows"));
        string[] Throwers(string metric) => [.. decoded.Events(metric)
            .CountBy(row => row.Stack.Last(frame => frame.Module == "Workload").Name.Split('.', '+', '<', '>').Skip(3).First(part => part != ""))
            .Select(entry => $"{entry.Key} {entry.Value}").Order()];
        Assert.Equal(["Fetch 40", "Parse 10"], Throwers("exceptions"));
        // .NET 10 writes no event for `throw;`.
        Assert.Equal(["PlaceOrders 40", "Quote 40"], Throwers("rethrows").Except(["Validate 10"]));
        Assert.Equal(["System.TimeoutException No price. 30", "System.TimeoutException No stock level. 10"],
            decoded.Runtime("exceptionMessages").Select(entry => $"{entry["type"]} {entry["message"]} {entry["count"]}"));
    }

    [Theory]
    [InlineData(10, 20, 2)]
    [InlineData(60, 70, 0)]
    [InlineData(145, 155, 0)]
    [InlineData(60, 190, 2)]
    public void ARequestStandsForOthersOnlyIfItsLastMomentsLayInASlice(double startMs, double endMs, double weight)
    {
        var slices = new Slices();
        slices.Add(50, SliceEdge.Ends);
        slices.Add(150, SliceEdge.Begins);
        slices.Finish(200);
        Assert.Equal(weight, slices.WeightOfEnd(startMs, endMs));
    }

    [Fact]
    public void AnEventFlaggedAsARethrowNeedsNoStack()
    {
        const int Thrown = 80;
        const short ClsCompliant = 0x10, Rethrown = 4;
        var decoded = Decoded.From(temp.Write("x.nettrace", new TraceBuilder()
            .Runtime(Thrown, 1, 5, "E", "Late.", 0, 0, ClsCompliant, (short)0)
            .Runtime(Thrown, 1, 6, "E", "Late.", 0, 0, (short)(ClsCompliant | Rethrown), (short)0).ToBytes()));
        Assert.Equal((5, 6), (Assert.Single(decoded.Events("exceptions")).StartMs, Assert.Single(decoded.Events("rethrows")).StartMs));
        Assert.Equal(1, (int)Assert.Single(decoded.Runtime("exceptionMessages"))["count"]!);
    }

    [Fact]
    public void ACompiledExpressionHasNoAddressInItsSignature()
    {
        var decoded = Decoded.From(Recording.Of(temp, Providers, "compiled-rule"));
        Assert.Equal("([type],int64)", Assert.Single(decoded.Events("exceptions")).Stack.Single(frame => frame.Name.EndsWith(".Rule")).Signature);
    }

    [Fact]
    public void ACommonMessageOutlastsAFloodOfUniqueOnes()
    {
        var counts = new MessageCounts();
        for (int i = 0; i < MessageCounts.MostHeld * 3; i++)
        {
            counts.Add(1, $"Type{i % 50}", Encoding.Unicode.GetBytes($"Order {i} is late."));
            if (i >= MessageCounts.MostHeld * 2 && i % 100 == 50)
            {
                counts.Add(2, "Common", Encoding.Unicode.GetBytes(new string('x', 5000)));
            }
        }
        List<ExceptionMessage> listed = counts.Commonest(_ => true, scale: 1);
        Assert.Equal(new ExceptionMessage("Common", new string('x', MessageCounts.LongestChars - 1) + "…", 200), listed[0]);
        Assert.Equal(MessageCounts.MostListed, listed.Count);
        Assert.Equal(MessageCounts.MostOfAType, listed.CountBy(message => message.Type).Max(entry => entry.Value));
    }
}
