namespace Dotflame.Decoder.Capture;

/// <summary>On Windows a virus scanner holds a new file for a moment, and a move fails meanwhile.</summary>
internal static class FileMoves
{
    private const int SharingViolation = unchecked((int)0x80070020);
    private const int LockViolation = unchecked((int)0x80070021);
    private static readonly int[] RetryDelaysMs = OperatingSystem.IsWindows() ? [20, 100, 400, 1500] : [];

    public static void Move(string from, string to, bool overwrite) => Retry(() => File.Move(from, to, overwrite), RetryDelaysMs);

    public static void Retry(Action move, int[] delaysMs)
    {
        foreach (int delayMs in delaysMs)
        {
            try
            {
                move();
                return;
            }
            catch (Exception error) when (error is UnauthorizedAccessException or IOException { HResult: SharingViolation or LockViolation })
            {
                Thread.Sleep(delayMs);
            }
        }
        move();
    }
}
