using System.Text.Json.Nodes;

namespace Dotflame.Decoder.Relay;

/// <summary>Sends a file while it grows. Its writer may go back, so at the end each piece that has changed is sent again.</summary>
internal sealed class FollowedFile(string path, Action<JsonObject> send)
{
    private const int PieceBytes = 192 << 10;
    private static readonly TimeSpan Period = TimeSpan.FromMilliseconds(200);
    private readonly List<(long At, int Length, int Hash)> sent = [];
    private readonly byte[] buffer = new byte[PieceBytes];

    /// <summary>Gives the file's last name, or null if it is not wanted after all.</summary>
    public TaskCompletionSource<string?> End { get; } = new();

    /// <summary>Returns the length of the finished file.</summary>
    public long Run()
    {
        while (!End.Task.Wait(Period))
        {
            using FileStream? growing = TryOpen(path);
            SendRest(growing, () => !End.Task.IsCompleted);
        }
        using FileStream? file = End.Task.Result is string last ? TryOpen(last) : null;
        if (file is null)
        {
            return -1;
        }
        foreach ((long at, int length, int hash) in sent.Where(piece => piece.At < file.Length))
        {
            ReadOnlySpan<byte> piece = Read(file, at, length);
            if (HashOf(piece) != hash)
            {
                Send(at, piece);
            }
        }
        SendRest(file, () => true);
        return file.Length;
    }

    private void SendRest(FileStream? file, Func<bool> goesOn)
    {
        for (long at = sent is [.., var last] ? last.At + last.Length : 0; file is not null && goesOn() && Read(file, at, PieceBytes) is { Length: > 0 } piece; at += piece.Length)
        {
            sent.Add((at, piece.Length, HashOf(piece)));
            Send(at, piece);
        }
    }

    private ReadOnlySpan<byte> Read(FileStream file, long at, int length) => buffer.AsSpan(0, RandomAccess.Read(file.SafeFileHandle, buffer.AsSpan(0, length), at));

    private void Send(long at, ReadOnlySpan<byte> piece) => send(new JsonObject { ["at"] = at, ["data"] = Convert.ToBase64String(piece) });

    /// <summary>The far side may lack OpenSSL, and nobody forges these.</summary>
    private static int HashOf(ReadOnlySpan<byte> piece)
    {
        var hash = new HashCode();
        hash.AddBytes(piece);
        return hash.ToHashCode();
    }

    private static FileStream? TryOpen(string path)
    {
        try
        {
            return new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete, bufferSize: 0);
        }
        catch (IOException)
        {
            return null;
        }
    }
}
