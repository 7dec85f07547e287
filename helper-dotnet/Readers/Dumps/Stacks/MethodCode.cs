using System.Reflection.Metadata;

namespace Dotflame.Decoder.Stacks;

/// <summary>
/// Where a method takes and releases semaphores, reads channels and awaits, by IL offset. A path says how the code gets at an
/// object: `arg0/from/gate` starts at an argument, `loc1/gate` at a variable, and `static Printer/Tray` at a type.
/// </summary>
internal sealed class MethodCode(ExceptionRegion[] finallyBlocks)
{
    public const string Static = "static ", BlockingCollection = "System.Collections.Concurrent.BlockingCollection";

    private readonly List<(int Offset, bool IsAsync, string[] Paths)> takes = [];
    private readonly List<(int Offset, string Path)> releases = [];
    private bool hasTimedWait, hasEndlessWait;

    /// <summary>By the state that the method has there.</summary>
    public Dictionary<int, int> Awaits { get; } = [];
    public HashSet<string> ReadChannels { get; } = [];
    public bool WaitsOnlyWithoutEnd => hasEndlessWait && !hasTimedWait;
    public bool TriesQueue { get; private set; }
    public bool Releases => releases.Count > 0;

    /// <summary>What a Dispose gives back.</summary>
    public IEnumerable<string> OnlyReleased => takes.Count > 0 ? [] : releases.Select(release => release.Path);

    /// <summary>False if the call is of no interest. It goes by name alone, since a path counts only if it leads to a semaphore or a channel.</summary>
    public bool AddCall(int offset, string name, bool returnsBool, IEnumerable<string> paths)
    {
        if (name is "Wait" or "WaitAll" or "Join" or "GetResult" or "get_Result" || (name.Contains("Enter") && name.EndsWith("Lock")))
        {
            // A wait that can give up says whether it did.
            bool isTimed = returnsBool && !name.EndsWith("Result");
            (hasTimedWait, hasEndlessWait) = (hasTimedWait || isTimed, hasEndlessWait || !isTimed);
        }
        TriesQueue |= name.StartsWith("TryAdd", StringComparison.Ordinal) || name.StartsWith("TryTake", StringComparison.Ordinal);
        switch (name)
        {
            case "Wait" or "WaitAsync":
                takes.Add((offset, name != "Wait", [.. paths]));
                return true;
            case "Release":
                releases.AddRange(paths.TakeLast(1).Select(path => (offset, path)));
                return true;
            case "ReadAsync" or "ReadAllAsync" or "WaitToReadAsync" or "TryRead" or "Take" or "TryTake" or "GetConsumingEnumerable":
                ReadChannels.UnionWith(paths);
                return true;
            default:
                return false;
        }
    }

    /// <summary>What it has taken at this offset, and has yet to release. While it awaits a WaitAsync, it does not have that one.</summary>
    public IEnumerable<string> HeldAt(int offset, bool isAwaiting) => releases.Where(release => release.Offset > offset && IsHeld(release, offset, isAwaiting)).Select(release => release.Path).Distinct();

    private bool IsHeld((int Offset, string Path) release, int offset, bool isAwaiting)
    {
        ExceptionRegion[] around = Array.FindAll(finallyBlocks, block => (uint)(release.Offset - block.HandlerOffset) < block.HandlerLength);
        if (around is [var innermost, ..] && (uint)(offset - innermost.TryOffset) >= innermost.TryLength)
        {
            return false;
        }
        var own = takes.FindAll(take => take.Paths.Contains(release.Path));
        // Its caller took it, if a finally block gives it back. Any other lone Release is a signal.
        return own.Count == 0 ? around.Length > 0 : own.FindLast(take => take.Offset < offset) is { Paths: not null } taken
            && (around.Length > 0 || !releases.Any(other => other.Path == release.Path && other.Offset > taken.Offset && other.Offset < offset))
            && !(isAwaiting && taken.IsAsync && !Awaits.Values.Any(at => at > taken.Offset && at < offset));
    }
}
