using Dotflame.Decoder.NetTrace.Lines;

namespace Dotflame.Decoder.Tests;

public class ILMapTests
{
    /// <summary>From the map of an optimised loop, whose statement at 85 has a dictionary's lookup inlined.</summary>
    private static readonly ILMap Loop = new([(0, -2), (131, 8), (685, -1), (720, 104), (1145, 85), (1390, -1), (3921, 100), (7604, -3)], mayBeCut: false);

    [Theory]
    [InlineData(1200, 85)]
    [InlineData(3000, 85)]
    [InlineData(700, -1)]
    public void OnlyALongStretchWithoutILIsOfTheStatementBeforeIt(uint nativeOffset, int il) => Assert.Equal(il, Loop.ILRangeAt(nativeOffset).Start);
}
