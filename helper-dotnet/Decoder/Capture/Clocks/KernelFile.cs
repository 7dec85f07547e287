using System.Text;
using Microsoft.Win32.SafeHandles;

namespace Dotflame.Decoder.Capture.Clocks;

/// <summary>Reads the files of /proc and /sys, which vanish with their thread or group. Null stands for that.</summary>
internal static class KernelFile
{
    public static SafeFileHandle? Open(string path) => OrNull(() => File.OpenHandle(path));

    public static string? Text(string path) => OrNull(() => File.ReadAllText(path));

    public static string[] Folders(string path) => OrNull(() => Directory.GetDirectories(path)) ?? [];

    /// <summary>The first kilobyte as it is now. An open file costs one system call for each reading.</summary>
    public static string? Text(SafeFileHandle file) => OrNull(() =>
    {
        Span<byte> bytes = stackalloc byte[1024];
        return RandomAccess.Read(file, bytes, 0) is > 0 and int count ? Encoding.UTF8.GetString(bytes[..count]) : null;
    });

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
