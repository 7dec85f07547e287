namespace Dotflame.Decoder.Capture;

/// <summary>The bytes that can still be taken, and the limit that says so, in words that follow "there is room for 5 MB".</summary>
internal sealed record Room(long Bytes, string Limit)
{
    public const long Megabyte = 1 << 20;

    /// <summary>Null stands for a room that is not known.</summary>
    public static Room? Least(params IEnumerable<Room?> rooms) => rooms.MinBy(room => room?.Bytes);

    public static string Mb(long bytes) => $"{Math.Max(0, bytes) / Megabyte:N0} MB";

    /// <summary>For a file that process <paramref name="writer"/> writes. In a tmpfs, a file is part of its writer's memory.</summary>
    public static Room? InFolder(string folder, string name, int writer)
    {
        try
        {
            var drive = new DriveInfo(folder);
            return Least(new Room(drive.AvailableFreeSpace, $"on the disk of {name}"),
                drive.DriveType == DriveType.Ram && MemoryRoom.Of(writer) is Room memory ? memory with { Limit = $"{memory.Limit}, and {name} is in memory" } : null);
        }
        // Windows has no drive for a network path.
        catch (Exception error) when (error is ArgumentException or IOException or UnauthorizedAccessException)
        {
            return null;
        }
    }

    /// <summary>Takes half at most, since the program goes on growing meanwhile.</summary>
    public int FitBuffer(int wantedMb) => (int)Math.Max(1, Math.Min(wantedMb, Bytes / 2 / Megabyte));

    public override string ToString() => $"there is room for {Mb(Bytes)} {Limit}";
}
