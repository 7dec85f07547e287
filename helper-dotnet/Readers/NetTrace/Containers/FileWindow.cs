namespace Dotflame.Decoder.NetTrace.Containers;

/// <summary>Reads ahead, so that small blocks cost no system call each.</summary>
internal sealed class FileWindow(InputFile file)
{
    private const int ReadAheadBytes = 1 << 18;
    private byte[] window = [];
    private long windowOffset;
    private int windowLength;

    /// <summary>The range must lie within the file. The bytes last until the next call.</summary>
    public ReadOnlySpan<byte> Peek(long offset, int length)
    {
        if (offset < windowOffset || offset + length > windowOffset + windowLength)
        {
            windowOffset = offset;
            windowLength = (int)Math.Min(Math.Max(length, ReadAheadBytes), file.Length - offset);
            if (window.Length < windowLength)
            {
                window = new byte[windowLength];
            }
            file.Fill(offset, window.AsSpan(0, windowLength));
        }
        return window.AsSpan((int)(offset - windowOffset), length);
    }
}
