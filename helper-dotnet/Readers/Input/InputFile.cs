using Microsoft.Win32.SafeHandles;

namespace Dotflame.Decoder.Input;

/// <summary>A snapshot file, opened so that a recorder can go on writing it and the user can delete it.</summary>
internal sealed class InputFile : IByteSource, IDisposable
{
    private readonly SafeFileHandle handle;

    private InputFile(string path)
    {
        FullPath = path;
        handle = File.OpenHandle(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete);
        Length = RandomAccess.GetLength(handle);
    }

    public string FullPath { get; }
    public string Name => Path.GetFileName(FullPath);
    public long Length { get; }

    public static InputFile Open(string path)
    {
        try
        {
            return new InputFile(path);
        }
        catch (Exception error) when (error is FileNotFoundException or DirectoryNotFoundException)
        {
            throw new DecodeException($"{Path.GetFileName(path)} is missing; copy every file of the snapshot into the same folder.");
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException or NotSupportedException)
        {
            throw new DecodeException($"{Path.GetFileName(path)} cannot be opened; check that it is a regular file that you may read.");
        }
    }

    /// <summary>Checks the length against the file and the limit before allocating, since it may come from damaged data.</summary>
    public byte[] Read(long offset, long length)
    {
        if (offset < 0 || length < 0 || length > Length - offset)
        {
            throw Truncated();
        }
        Limits.Check(length, Limits.BufferBytes, "bytes in one piece");
        var bytes = new byte[length];
        Fill(offset, bytes);
        return bytes;
    }

    public void Fill(long offset, Span<byte> destination)
    {
        while (!destination.IsEmpty)
        {
            int read = RandomAccess.Read(handle, destination, offset);
            if (read == 0)
            {
                throw Truncated();
            }
            offset += read;
            destination = destination[read..];
        }
    }

    public DecodeException Truncated() =>
        new($"{Name} is truncated; wait until it has been written completely, or copy it again.");

    public void Dispose() => handle.Dispose();
}
