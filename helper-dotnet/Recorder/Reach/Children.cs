using System.ComponentModel;
using System.Diagnostics;
using System.Runtime.InteropServices;
using Dotflame.Decoder.Capture;
using Dotflame.Decoder.Capture.Clocks;

namespace Dotflame.Decoder.Reach;

/// <summary>Compares a process's processor time with that of its descendants, from when this was made. macOS tells nothing.</summary>
internal sealed class Children
{
    private const double LeastCores = 0.1;

    /// <summary><paramref name="EndedMs"/> is the time of the children that it has waited for, which only Linux keeps.</summary>
    private sealed record Times(int Pid, int Parent, double OwnMs, double EndedMs);

    private readonly Stopwatch elapsed = Stopwatch.StartNew();
    private readonly int pid;
    private readonly List<Times> before;

    /// <summary>A parent that has ended tells nothing, so it is looked at meanwhile, ever less often.</summary>
    private volatile List<Times> latest;
    private long latestAtMs;

    public Children(int pid, Task stop)
    {
        this.pid = pid;
        latest = before = ReadTree(pid);
        _ = Task.Run(async () =>
        {
            while (await Task.WhenAny(stop, Task.Delay(TimeSpan.FromMilliseconds(300) + elapsed.Elapsed / 2)) != stop && ReadTree(pid) is [_, ..] tree)
            {
                (latest, latestAtMs) = (tree, elapsed.ElapsedMilliseconds);
            }
        });
    }

    /// <summary>Null unless they did most of the work.</summary>
    public string? Note()
    {
        (List<Times> after, long elapsedMs) = ReadTree(pid) is [_, ..] tree ? (tree, elapsed.ElapsedMilliseconds) : (latest, latestAtMs);
        double Gained(Times now) => now.OwnMs - (before.Find(each => each.Pid == now.Pid)?.OwnMs ?? 0);
        static double Sum(List<Times> tree) => tree.Sum(each => each.OwnMs + each.EndedMs);
        if (after is not [Times own, ..] || Sum(after) - Sum(before) is var all && all - Gained(own) <= Math.Max(Gained(own), LeastCores * elapsedMs))
        {
            return null;
        }
        string remedy = after.Skip(1).MaxBy(Gained) is Times busiest && Gained(busiest) > all / 10
            ? ProcessList.NameOf(busiest.Pid) is string name ? $"the busiest is {name} ({busiest.Pid})" : $"the busiest was process {busiest.Pid}, which has ended"
            : "they are short-lived, and only a launch records those that are .NET programs";
        return $"Its child processes did {100 * (1 - Gained(own) / all):F0}% of the work, and are not in this recording: {remedy}.";
    }

    /// <summary>The process itself comes first.</summary>
    private static List<Times> ReadTree(int pid)
    {
        Times[] all = [.. (OperatingSystem.IsLinux() ? KernelFile.Folders("/proc").Select(folder => OnLinux(folder, pid)) : OperatingSystem.IsWindows() ? Process.GetProcesses().Select(OnWindows) : []).OfType<Times>()];
        ILookup<int, Times> byParent = all.Where(each => each.Pid != pid).ToLookup(each => each.Parent);
        List<Times> tree = [.. all.Where(each => each.Pid == pid)];
        for (int next = 0; next < tree.Count; next++)
        {
            tree.AddRange(byParent[tree[next].Pid]);
        }
        return tree;
    }

    private static Times? OnLinux(string folder, int root)
    {
        const int Parent = 1, UserTime = 11, MsPerTick = 10;
        if (!int.TryParse(Path.GetFileName(folder), out int id) || KernelFile.Text($"{folder}/stat") is not { Length: > 0 } stat)
        {
            return null;
        }
        string[] fields = stat[(stat.LastIndexOf(')') + 2)..].Split(' ');
        double Ms(int at) => MsPerTick * (long.Parse(fields[at]) + long.Parse(fields[at + 1]));
        // A parent that has ended, and not yet been waited for, has lost its children.
        return id == Environment.ProcessId || (id == root && fields[0] == "Z") ? null : new Times(id, int.Parse(fields[Parent]), Ms(UserTime), Ms(UserTime + 2));
    }

    private static Times? OnWindows(Process process)
    {
        const int BasicInformation = 0, Parent = 5;
        try
        {
            using (process)
            {
                nint[] words = new nint[Parent + 1];
                return QueryProcess(process.Handle, BasicInformation, words, words.Length * nint.Size, 0) == 0 ? new Times(process.Id, (int)words[Parent], process.TotalProcessorTime.TotalMilliseconds, 0) : null;
            }
        }
        catch (Exception error) when (error is Win32Exception or InvalidOperationException)
        {
            return null;
        }
    }

    [DllImport("ntdll", EntryPoint = "NtQueryInformationProcess")]
    private static extern int QueryProcess(nint process, int kind, [Out] nint[] words, int bytes, nint written);
}
