namespace Dotflame.Decoder.Capture.Clocks;

/// <summary>Of a process's control group and those above it, the one with the tightest CPU quota.</summary>
internal sealed record ControlGroup(string Folder, double CpuLimit)
{
    /// <summary>Takes the text of /proc/PID/cgroup and of /proc/self/mountinfo. Null if no visible group has a quota.</summary>
    public static ControlGroup? Find(string memberships, string mounts) => Folders("cpu", memberships, mounts).Select(WithQuota).MinBy(group => group?.CpuLimit);

    /// <summary>The folders of a process's group and of the visible groups above it, for one controller.</summary>
    public static IEnumerable<string> Folders(string controller, string memberships, string mounts)
    {
        bool HasController(string controllers) => controllers.Split(',').Contains(controller);
        // Each line is id:controllers:path. Where both versions are mounted, a controller of version 1 is absent from 2.
        string[][] groups = [.. memberships.Split('\n').Select(line => line.Split(':', 3)).Where(fields => fields.Length == 3)];
        string? version1 = groups.FirstOrDefault(fields => HasController(fields[1]))?[2];
        string? path = version1 ?? groups.FirstOrDefault(fields => fields[0] == "0")?[2];
        if (path is null || path.Split('/').Contains(".."))
        {
            return [];
        }
        return mounts.Split('\n')
            .Select(line => line.Split(' '))
            .Where(fields => fields.Length >= 10 && (version1 is null ? fields[^3] == "cgroup2" : fields[^3] == "cgroup" && HasController(fields[^1])))
            .SelectMany(fields => FoldersUpFrom(path, root: Unescaped(fields[3]).TrimEnd('/'), mountPoint: Unescaped(fields[4])));
    }

    public long? ReadThrottledNs()
    {
        string? stat = KernelFile.Text($"{Folder}/cpu.stat");
        return KernelFile.Field(stat, "throttled_usec ") * 1000 ?? KernelFile.Field(stat, "throttled_time ");
    }

    private static string Unescaped(string path) => path.Replace(@"\040", " ").Replace(@"\134", @"\");

    /// <summary>A container mounts only its own part of the hierarchy, which begins at <paramref name="root"/>.</summary>
    private static IEnumerable<string> FoldersUpFrom(string path, string root, string mountPoint)
    {
        if (!$"{path}/".StartsWith($"{root}/", StringComparison.Ordinal))
        {
            yield break;
        }
        string[] names = path[root.Length..].Split('/', StringSplitOptions.RemoveEmptyEntries);
        for (int depth = names.Length; depth >= 0; depth--)
        {
            yield return string.Join('/', [mountPoint, .. names[..depth]]);
        }
    }

    /// <summary>No quota is written as "max" in version 2, and as -1 in version 1.</summary>
    private static ControlGroup? WithQuota(string folder)
    {
        string text = KernelFile.Text($"{folder}/cpu.max") ?? $"{KernelFile.Text($"{folder}/cpu.cfs_quota_us")} {KernelFile.Text($"{folder}/cpu.cfs_period_us")}";
        return text.Split(' ') is [string first, string second] && long.TryParse(first, out long quota) && long.TryParse(second, out long period) && quota > 0 && period > 0
            ? new ControlGroup(folder, (double)quota / period)
            : null;
    }
}
