using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace Dotflame.Decoder.Capture.Clocks;

/// <summary>Reads /proc. <paramref name="folder"/> is the process's folder there.</summary>
internal sealed class LinuxClocks(int pid, string folder) : SystemClocks((int)(InnermostId(folder) ?? pid))
{
    private sealed record OpenThread(ulong Id, string Folder, SafeFileHandle Times);

    /// <summary>`stat` counts in USER_HZ, which is 100 wherever .NET runs.</summary>
    private const long NsPerStatTick = 10_000_000;

    /// <summary>A kernel that keeps no such statistics has no file, or one of zeros.</summary>
    private readonly bool hasSchedstat = KernelFile.Text($"{folder}/schedstat") is string text && !text.StartsWith("0 0 0", StringComparison.Ordinal);
    private readonly ControlGroup? group = ControlGroup.Find(KernelFile.Text($"{folder}/cgroup") ?? "", KernelFile.Text("/proc/self/mountinfo") ?? "");
    private readonly Dictionary<ulong, OpenThread> threads = [];
    private readonly HashSet<string> openFolders = [];

    public LinuxClocks(int pid) : this(pid, $"/proc/{pid}")
    {
    }

    public override double? CpuLimit => group?.CpuLimit;

    public override List<ThreadTimes> ReadThreads()
    {
        foreach (string thread in KernelFile.Folders($"{folder}/task"))
        {
            if (!openFolders.Contains(thread))
            {
                OpenNew(thread);
            }
        }
        // A listing can skip a thread while another ends, so only a failed read says that one is gone.
        var times = new List<ThreadTimes>(threads.Count);
        foreach (OpenThread thread in threads.Values)
        {
            if (KernelFile.Text(thread.Times) is string text)
            {
                times.Add(hasSchedstat ? FromSchedstat(thread.Id, text) : new ThreadTimes(thread.Id, FromStat(text), null));
                continue;
            }
            thread.Times.Dispose();
            threads.Remove(thread.Id);
            openFolders.Remove(thread.Folder);
        }
        return times;
    }

    public override long? ReadProcessNs() =>
        GetProcessClock(pid, out int clock) == 0 && GetTime(clock, out TimeSpec time) == 0 ? time.Seconds * 1_000_000_000L + time.Nanoseconds
        : KernelFile.Text($"{folder}/stat") is { Length: > 0 } stat ? FromStat(stat)
        : null;

    public override long? ReadThrottledNs() => group?.ReadThrottledNs();

    /// <summary>The kernel cuts a name after 15 bytes, even within a character.</summary>
    public override string? ReadName(ulong threadId) =>
        threads.TryGetValue(threadId, out OpenThread? thread) ? KernelFile.Text($"{thread.Folder}/comm")?.TrimEnd('\n', '\uFFFD') : null;

    public override void Dispose()
    {
        foreach (OpenThread thread in threads.Values)
        {
            thread.Times.Dispose();
        }
    }

    private void OpenNew(string thread)
    {
        long? id = OwnPid == pid ? long.Parse(Path.GetFileName(thread)) : InnermostId(thread);
        if (id is not null && !threads.ContainsKey((ulong)id) && KernelFile.Open($"{thread}/{(hasSchedstat ? "schedstat" : "stat")}") is SafeFileHandle times)
        {
            threads[(ulong)id] = new OpenThread((ulong)id, thread, times);
            openFolders.Add(thread);
        }
    }

    /// <summary>NSpid lists an id for each namespace, from ours inwards. The trace holds the last.</summary>
    private static long? InnermostId(string folder) => KernelFile.Field(KernelFile.Text($"{folder}/status"), "NSpid:");

    private static ThreadTimes FromSchedstat(ulong id, string text)
    {
        string[] fields = text.Split(' ');
        return new ThreadTimes(id, long.Parse(fields[0]), long.Parse(fields[1]));
    }

    /// <summary>User and system time are fields 14 and 15. Field 2, the name, may hold spaces and brackets.</summary>
    private static long FromStat(string text)
    {
        string[] fromThird = text[(text.LastIndexOf(')') + 2)..].Split(' ');
        return (long.Parse(fromThird[11]) + long.Parse(fromThird[12])) * NsPerStatTick;
    }

    private readonly record struct TimeSpec(nint Seconds, nint Nanoseconds);

    [DllImport("libc", EntryPoint = "clock_getcpuclockid")]
    private static extern int GetProcessClock(int pid, out int clock);

    [DllImport("libc", EntryPoint = "clock_gettime")]
    private static extern int GetTime(int clock, out TimeSpec time);
}
