using Dotflame.Decoder.NetTrace.Lines;

namespace Dotflame.Decoder.Tests;

public class ILMapTests
{
    /// <summary>From the map of an optimised loop, which begins at 51, and whose statement at 69 has its call inlined.</summary>
    private static readonly ILMap Loop = new([(0, -2), (718, 45), (775, -1), (794, 51), (819, -1), (1718, 89), (1780, 69), (1851, -3), (1872, -1), (2635, 97)], mayBeCut: false);

    [Theory]
    [InlineData(800, 51, 69)]
    [InlineData(1000, 51, 89)]
    [InlineData(780, -1, 45)]
    [InlineData(2000, -1, 45)]
    public void OnlyALongStretchWithoutILIsOfTheStatementsBetweenItsNeighbours(uint nativeOffset, int start, int end) => Assert.Equal((start, end), Loop.ILRangeAt(nativeOffset));

    /// <summary>From the map of an async method, into which the start of the method that it awaits was inlined.</summary>
    [Fact]
    public void AFewInlinedCallsAreLongEnough() => Assert.Equal((220, 253), new ILMap([(1160, 220), (1281, -1), (1485, 253)], mayBeCut: false).ILRangeAt(1367));
}
