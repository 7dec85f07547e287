using Dotflame.Decoder.Capture.Memory;

namespace Dotflame.Decoder.Tests;

public sealed class GcRangeTests
{
    private const ulong Base = 0x7f00_0000_0000;

    /// <summary>Kilobytes in use and in reserve, in turn.</summary>
    private const string Arena = "132 65404", Regions = "68 32700 244 3852 2020 2076 4 1000000";

    [Theory]
    [InlineData(Regions, 0)]
    [InlineData($"{Arena} {Arena} {Regions} {Arena}", 128)]
    [InlineData($"0 131072 39364 26172 {Regions}", 128)]
    [InlineData($"{Arena} {Arena} 4 1000000", null)]
    [InlineData("8072 254072 72 131000 72 131000", null)]
    public void TheHeapIsToldFromMallocsArenasAndFromSegments(string kilobytes, int? startMb)
    {
        ulong at = Base;
        string maps = string.Concat(kilobytes.Split(' ').Select((size, index) => $"{at:x}-{at += 1024 * ulong.Parse(size):x} {(index % 2 == 0 ? "rw-p" : "---p")} 00000000 00:00 0\n"));
        List<Mapping> mappings = [.. Mapping.Parse(maps).Where(each => each.Bytes > 0)];
        Assert.Equal(startMb, (int?)((GcRange.Find(mappings)?.Start - Base) >> 20));
    }

    [Fact]
    public void AMappingThatIsListedAgainCountsOnce() =>
        Assert.Equal([new Mapping(0x1000, 0x5000, MappingKind.Anonymous)], Mapping.Parse("1000-3000 rw-p 00000000 00:00 0\n1000-5000 rw-p 00000000 00:00 0\n"));
}
