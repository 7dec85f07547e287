using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.RegularExpressions;
using Dotflame.Decoder.Capture.Clocks;

namespace Dotflame.Decoder.Reach;

/// <summary>How a Linux process's view of the system differs from ours.</summary>
internal static partial class Container
{
    private const int LongestName = 200;

    /// <summary>Whether its paths mean other files than ours, as in a container or under systemd's PrivateTmp.</summary>
    public static bool HasOwnFiles(int pid) => OperatingSystem.IsLinux() && (Differs(pid, "ns/mnt") || Differs(pid, "root"));

    /// <summary>What goes before one of its paths.</summary>
    public static string RootOf(int pid) => HasOwnFiles(pid) ? $"/proc/{pid}/root" : "";

    /// <summary>Whether its files may have been written by somebody with other rights than ours.</summary>
    public static bool IsForeign(int pid) => OperatingSystem.IsLinux() && (HasOwnFiles(pid) || Differs(pid, "ns/user") || UserOf($"{pid}") != UserOf("self"));

    /// <summary>Its files and namespaces take more rights than its environment and its list of mappings.</summary>
    public static bool IsClosed(int pid) => Link($"{pid}", "root") is null;

    /// <summary>With the PDBs among its own files. Must come before its debugging library is loaded.</summary>
    public static SourceTable SourcesOf(int pid)
    {
        var sources = new SourceTable { Pdbs = new(RootOf(pid)) };
        string[] mappings = IsForeign(pid) ? KernelFile.Text($"/proc/{pid}/maps")?.Split('\n') ?? [] : [];
        sources.Pdbs.ReadAhead(mappings.Where(line => line.EndsWith(".dll", StringComparison.Ordinal)).Select(line => line[Math.Max(0, line.IndexOf('/'))..]).Distinct());
        return sources;
    }

    /// <summary>The effective user id.</summary>
    public static string? UserOf(string process) =>
        KernelFile.Text($"/proc/{process}/status")?.Split('\n').FirstOrDefault(line => line.StartsWith("Uid:", StringComparison.Ordinal))?.Split('\t')[2];

    public static string? VariableOf(int pid, string name) =>
        KernelFile.Text($"/proc/{pid}/environ")?.Split('\0').FirstOrDefault(pair => pair.StartsWith($"{name}=", StringComparison.Ordinal))?[(name.Length + 1)..];

    /// <summary>As the process names it.</summary>
    public static string TempFolderOf(int pid) => VariableOf(pid, "TMPDIR") is ['/', ..] folder && !folder.Split('/').Contains("..") ? folder : "/tmp";

    /// <summary>Null outside a container. The engine's name for it where that can be read, or else its host name.</summary>
    public static string? NameOf(int pid)
    {
        if (!HasOwnFiles(pid))
        {
            return null;
        }
        string id = EngineId().Match(KernelFile.Text($"/proc/{pid}/cgroup") ?? "").Value;
        string? name = (id.Length > 0 ? FromEngine(id, "") : null)
            ?? (Differs(pid, "ns/uts") ? VariableOf(pid, "HOSTNAME") : null)
            ?? (id.Length > 0 ? id[..12] : Differs(pid, "ns/pid") ? Link($"{pid}", "ns/pid") : null);
        return name?[..Math.Min(name.Length, LongestName)];
    }

    /// <summary>From the files that the kubelet, Docker and Podman keep under <paramref name="root"/>.</summary>
    public static string? FromEngine(string id, string root)
    {
        try
        {
            string logs = $"{root}/var/log/containers";
            // POD_NAMESPACE_CONTAINER-ID.log
            return Directory.Exists(logs) && Directory.GetFiles(logs, $"*-{id}.log") is [string log, ..] && Path.GetFileName(log)[..^(id.Length + 5)].Split('_') is [string pod, string space, string container]
                ? $"{space}/{pod}:{container}"
                : ((string?)Json($"{root}/var/lib/docker/containers/{id}/config.v2.json")?["Name"])?.TrimStart('/')
                    ?? (string?)Json($"{root}/var/lib/containers/storage/overlay-containers/containers.json")?.AsArray().FirstOrDefault(each => (string?)each?["id"] == id)?["names"]?[0];
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException or JsonException or InvalidOperationException or ArgumentException)
        {
            return null;
        }
    }

    private static JsonNode? Json(string path) => KernelFile.Text(path) is string text ? JsonNode.Parse(text) : null;

    private static bool Differs(int pid, string link) => Link($"{pid}", link) is string theirs && theirs != Link("self", link);

    private static string? Link(string process, string link)
    {
        try
        {
            return new FileInfo($"/proc/{process}/{link}").LinkTarget;
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            return null;
        }
    }

    [GeneratedRegex("[0-9a-f]{64}", RegexOptions.RightToLeft)]
    private static partial Regex EngineId();
}
