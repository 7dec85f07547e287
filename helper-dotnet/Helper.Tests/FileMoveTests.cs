using Dotflame.Decoder.Capture;

namespace Dotflame.Decoder.Tests;

public sealed class FileMoveTests
{
    private const int SharingViolation = unchecked((int)0x80070020);
    private const int DiskFull = unchecked((int)0x80070070);

    [Theory]
    [InlineData(SharingViolation, 2, 3, true)]
    [InlineData(SharingViolation, 9, 4, false)]
    [InlineData(DiskFull, 1, 1, false)]
    public void OnlyAHeldFileIsTriedAgainAndNotForEver(int code, int failures, int expectedTries, bool succeeds)
    {
        int tries = 0;
        Exception? error = Record.Exception(() => FileMoves.Retry(() => _ = ++tries > failures ? 0 : throw new IOException("", code), [0, 0, 0]));
        Assert.Equal((expectedTries, succeeds), (tries, error is null));
    }
}
