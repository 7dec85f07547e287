namespace Dotflame.Decoder.Capture;

/// <summary>Reads a file that is being written, and waits at its end for more. A slow reader never holds up the writer.</summary>
internal sealed class GrowingFile(string path, CancellationToken ended) : Stream
{
    private const int PollMs = 20;
    private readonly FileStream file = new(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete);

    public override bool CanRead => true;
    public override bool CanSeek => false;
    public override bool CanWrite => false;
    public override long Length => throw new NotSupportedException();
    public override long Position { get => file.Position; set => throw new NotSupportedException(); }

    public override int Read(byte[] buffer, int offset, int count)
    {
        while (true)
        {
            ended.ThrowIfCancellationRequested();
            int bytes = file.Read(buffer, offset, count);
            if (bytes > 0 || count == 0)
            {
                return bytes;
            }
            ended.WaitHandle.WaitOne(PollMs);
        }
    }

    public override void Flush()
    {
    }

    public override long Seek(long offset, SeekOrigin origin) => throw new NotSupportedException();

    public override void SetLength(long value) => throw new NotSupportedException();

    public override void Write(byte[] buffer, int offset, int count) => throw new NotSupportedException();

    protected override void Dispose(bool disposing)
    {
        file.Dispose();
        base.Dispose(disposing);
    }
}
