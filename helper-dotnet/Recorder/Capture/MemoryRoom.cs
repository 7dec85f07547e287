using System.Diagnostics;
using System.Runtime.InteropServices;
using Dotflame.Decoder.Capture.Clocks;

namespace Dotflame.Decoder.Capture;

/// <summary>How much more memory a process can take before the system ends it, throttles it or refuses.</summary>
internal static class MemoryRoom
{
    /// <summary>Version 1 writes "no limit" as a number near the largest.</summary>
    private const long NoLimit = 1L << 62;

    /// <summary>Null where nothing can be read.</summary>
    public static Room? Of(int pid) => pid == 0 ? null
        : OperatingSystem.IsLinux() ? Read("/proc", pid)
        : OperatingSystem.IsWindows() ? OfWindows()
        : AsOurRuntimeSeesIt();

    /// <summary>
    /// On Windows this also asks the runtime for its job's limit, unless it waits at its start. Only what needs a session anyway
    /// may ask, since a runtime that is stuck in a collection would then answer no request for a dump.
    /// </summary>
    public static Room? ForEvents(int pid, bool isWaiting = false) => Room.Least(Of(pid), OperatingSystem.IsWindows() && pid != 0 && !isWaiting ? OfJob(pid) : null);

    /// <summary>The size of an event buffer that the process can afford.</summary>
    public static int FitBuffer(int pid, int wantedMb, bool isWaiting = false) => ForEvents(pid, isWaiting)?.FitBuffer(wantedMb) ?? wantedMb;

    /// <summary>Makes the helper the one that the kernel ends, if it shares a limit with the program and that is reached.</summary>
    public static void VolunteerForKill()
    {
        if (!OperatingSystem.IsLinux())
        {
            return;
        }
        try
        {
            File.WriteAllText("/proc/self/oom_score_adj", "1000");
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            // A sandbox may forbid it. The helper keeps within its room all the same.
        }
    }

    /// <summary><paramref name="proc"/> is where procfs is mounted.</summary>
    public static Room? Read(string proc, int pid)
    {
        string? limits = KernelFile.Text($"{proc}/{pid}/limits"), status = KernelFile.Text($"{proc}/{pid}/status"), machine = KernelFile.Text($"{proc}/meminfo");
        bool isStrict = KernelFile.Text($"{proc}/sys/vm/overcommit_memory")?.Trim() == "2";
        return Room.Least([
            .. ControlGroup.Folders("memory", KernelFile.Text($"{proc}/{pid}/cgroup") ?? "", KernelFile.Text($"{proc}/self/mountinfo") ?? "").Select(OfGroup),
            Under("in the process's address space", KernelFile.Column(limits, "Max address space"), Kilobytes(status, "VmSize:")),
            Under("in the process's data segment", KernelFile.Column(limits, "Max data size"), Kilobytes(status, "VmData:")),
            OfMachine(Kilobytes(machine, "MemTotal:"), Kilobytes(machine, "MemAvailable:")),
            isStrict ? Under("in the machine's committed memory", Kilobytes(machine, "CommitLimit:"), Kilobytes(machine, "Committed_AS:")) : null,
        ]);
    }

    private static Room? OfGroup(string folder)
    {
        string? stat = KernelFile.Text($"{folder}/memory.stat");
        long? Number(string file) => KernelFile.Column(KernelFile.Text($"{folder}/memory.{file}"), "");
        // In version 1, only the fields with "total_" take in the groups beneath.
        long Stat(string key) => KernelFile.Column(stat, $"total_{key} ") ?? KernelFile.Column(stat, $"{key} ") ?? 0;
        // The kernel drops cached files before it ends a process, but must first write those that have changed.
        long cache = Math.Max(0, Stat("active_file") + Stat("inactive_file") - Stat("dirty") - Stat("file_dirty"));
        Room? Left(long? limit, string usage) => Under("in the control group", limit, Number(usage) - cache);
        return Room.Least(
            Left(Number("max"), "current"),
            Left(Number("high"), "current"),
            Left(Number("limit_in_bytes"), "usage_in_bytes"),
            Left(Number("memsw.limit_in_bytes"), "memsw.usage_in_bytes"),
            // The limit of a group above, which a container does not see.
            Left(KernelFile.Column(stat, "hierarchical_memory_limit "), "usage_in_bytes"));
    }

    private static Room? OfMachine(long? total, long? available) => Under("on the machine", total, total - available);

    private static Room? Under(string place, long? limit, long? used) => limit is long most and < NoLimit && used is long taken
        ? new Room(Math.Max(0, most - taken), $"{place}, which uses {Room.Mb(taken)} of its limit of {Room.Mb(most)}")
        : null;

    private static long? Kilobytes(string? text, string key) => KernelFile.Column(text, key) * 1024;

    /// <summary>For macOS, which has no limit but the machine's. The GC reads the load in a collection of generation 1, and calls nine tenths high.</summary>
    public static Room? AsOurRuntimeSeesIt()
    {
        GC.Collect(1);
        GCMemoryInfo seen = GC.GetGCMemoryInfo();
        return Under("on the machine", seen.HighMemoryLoadThresholdBytes, seen.MemoryLoadBytes);
    }

    /// <summary>A job limits committed memory. What its other processes use is not known.</summary>
    private static Room? OfJob(int pid)
    {
        if (ContainerLimit.ReadAsync(pid).GetAwaiter().GetResult() is not long limit)
        {
            return null;
        }
        using var process = Process.GetProcessById(pid);
        return Under("in the program's container or job", limit, Math.Max(process.PrivateMemorySize64, process.WorkingSet64));
    }

    private static Room? OfWindows()
    {
        var memory = new MemoryStatus { Length = (uint)Marshal.SizeOf<MemoryStatus>() };
        return GlobalMemoryStatusEx(ref memory)
            ? Room.Least(OfMachine(memory.Physical, memory.FreePhysical), Under("in the machine's committed memory", memory.Commit, memory.Commit - memory.FreeCommit))
            : null;
    }

    [DllImport("kernel32")]
    private static extern bool GlobalMemoryStatusEx(ref MemoryStatus status);

    [StructLayout(LayoutKind.Sequential, Size = 64)]
    private struct MemoryStatus
    {
        public uint Length, Load;
        public long Physical, FreePhysical, Commit, FreeCommit;
    }
}
