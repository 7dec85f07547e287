using Microsoft.Win32.SafeHandles;

namespace Dotflame.Decoder.Capture.Clocks;

/// <summary>Reads the files of /proc and /sys, which vanish with their thread or group. Null stands for that.</summary>
internal static class KernelFile
{
    public static SafeFileHandle? Open(string path) => OrNull(() => File.OpenHandle(path));

    public static string? Text(string path) => OrNull(() => File.ReadAllText(path));

    public static string[] Folders(string path) => OrNull(() => Directory.GetDirectories(path)) ?? [];

    /// <summary>An open file as it is now, for one system call. Returns its length, which is 0 once it is gone.</summary>
    public static unsafe int Read(SafeFileHandle file, Span<byte> bytes, long offset = 0)
    {
        fixed (byte* start = bytes)
        {
            return OperatingSystem.IsLinux() ? (int)Math.Max(0, Libc.ReadAt(file.DangerousGetHandle(), start, bytes.Length, (nint)offset)) : RandomAccess.Read(file, bytes, offset);
        }
    }

    /// <summary>The last number on the line that begins with <paramref name="key"/>.</summary>
    public static long? Field(string? text, string key) =>
        long.TryParse(text?.Split('\n').FirstOrDefault(line => line.StartsWith(key, StringComparison.Ordinal))?.Split(' ', '\t')[^1], out long value) ? value : null;

    private static T? OrNull<T>(Func<T?> read) where T : class
    {
        try
        {
            return read();
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            return null;
        }
    }
}
