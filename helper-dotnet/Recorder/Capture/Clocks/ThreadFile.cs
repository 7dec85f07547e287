using Microsoft.Win32.SafeHandles;

namespace Dotflame.Decoder.Capture.Clocks;

/// <summary>A thread's file in /proc. It stays open while descriptors are plentiful, and otherwise is opened for each read.</summary>
internal sealed class ThreadFile(string path) : IDisposable
{
    private SafeFileHandle? file;

    /// <summary>Returns its length, which is 0 once the thread is gone.</summary>
    public int Read(Span<byte> bytes)
    {
        file ??= KernelFile.Open(path);
        int length = file is null ? 0 : KernelFile.Read(file, bytes);
        // The other half is for perf's events, which cannot be closed between reads.
        if (file?.DangerousGetHandle() >= KernelFile.MostKeptOpen / 2)
        {
            Dispose();
        }
        return length;
    }

    public void Dispose()
    {
        file?.Dispose();
        file = null;
    }
}
