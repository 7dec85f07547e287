namespace Dotflame.Decoder.Capture;

internal static class PrivateFile
{
    /// <summary>Only its user can read it. On Windows the server sees to that.</summary>
    public static FileStream Create(string path, int bufferBytes)
    {
        var options = new FileStreamOptions { Mode = FileMode.Create, Access = FileAccess.Write, BufferSize = bufferBytes };
        if (!OperatingSystem.IsWindows())
        {
            options.UnixCreateMode = UnixFileMode.UserRead | UnixFileMode.UserWrite;
        }
        return new FileStream(path, options);
    }
}
