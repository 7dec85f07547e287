namespace Dotflame.Decoder.Input;

/// <summary>A failure whose message is for the user: one sentence with cause and remedy, and no folder path.</summary>
internal sealed class DecodeException(string message, string code = DecodeException.Unreadable) : Exception(message)
{
    public const string Unreadable = "unreadable";
    public const string DiskFull = "disk-full";

    public string Code { get; } = code;

    public static DecodeException Damaged(string cause) =>
        new($"The snapshot is damaged ({cause}); copy or record it again.");
}
