using Microsoft.Win32.SafeHandles;

namespace Dotflame.Decoder.Capture.Clocks;

/// <summary>Reads the files of /proc and /sys, which vanish with their thread or group. Null stands for that.</summary>
internal static class KernelFile
{
    /// <summary>
    /// What is kept open for each thread must have a descriptor below this, which leaves the rest of our limit to the runtime,
    /// sockets and files. The kernel hands out the lowest free number, so that counts for all recordings at once.
    /// </summary>
    public static long MostKeptOpen { get; } = (Column(Text("/proc/self/limits"), "Max open files") ?? 1024) - 256;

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

    /// <summary>The first word after <paramref name="key"/>, on the line that begins with it. "max" and "unlimited" give null.</summary>
    public static long? Column(string? text, string key) =>
        long.TryParse(text?.Split('\n').FirstOrDefault(line => line.StartsWith(key, StringComparison.Ordinal))?[key.Length..].Trim().Split(' ')[0], out long value) ? value : null;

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
