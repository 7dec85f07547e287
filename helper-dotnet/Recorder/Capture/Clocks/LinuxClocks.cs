using System.Runtime.InteropServices;

namespace Dotflame.Decoder.Capture.Clocks;

/// <summary>Reads /proc.</summary>
internal sealed class LinuxClocks : SystemClocks
{
    private readonly int pid;
    private readonly string folder;
    private readonly ControlGroup? group;
    private Dictionary<ulong, LinuxThread>? byId;

    /// <summary><paramref name="folder"/> is the process's folder in /proc.</summary>
    public LinuxClocks(int pid, string folder) : base((int)(LinuxThreads.InnermostId(folder) ?? pid))
    {
        (this.pid, this.folder) = (pid, folder);
        group = ControlGroup.Find(KernelFile.Text($"{folder}/cgroup") ?? "", KernelFile.Text("/proc/self/mountinfo") ?? "");
        Threads = new LinuxThreads(folder, sharesIds: OwnPid == pid, ReadExactProcessNs);
    }

    public LinuxThreads Threads { get; }

    public override double? CpuLimit => group?.CpuLimit;

    public override List<ThreadTimes> ReadThreads()
    {
        Threads.Refresh();
        byId = null;
        return [.. Threads.All.Values.Select(thread => thread.Times)];
    }

    public override long? ReadProcessNs() => ReadExactProcessNs() ?? (KernelFile.Text($"{folder}/stat") is { Length: > 0 } stat ? LinuxThreads.StatNs(stat) : null);

    public override long? ReadThrottledNs() => group?.ReadThrottledNs();

    /// <summary>The kernel cuts a name after 15 bytes, even within a character.</summary>
    public override string? ReadName(ulong threadId) => FolderOf(threadId) is string own ? KernelFile.Text($"{own}/comm")?.TrimEnd('\n', '\uFFFD') : null;

    public string? FolderOf(ulong threadId) => (OwnPid == pid
        ? Threads.All.GetValueOrDefault((int)threadId)
        : (byId ??= Threads.All.Values.DistinctBy(each => each.Times.Id).ToDictionary(each => each.Times.Id)).GetValueOrDefault(threadId))?.Folder;

    public override void Dispose() => Threads.Dispose();

    private long? ReadExactProcessNs() => GetProcessClock(pid, out int clock) == 0 ? Libc.ReadClock(clock) : null;

    [DllImport("libc", EntryPoint = "clock_getcpuclockid")]
    private static extern int GetProcessClock(int pid, out int clock);
}
