namespace Dotflame.Decoder.Capture.Clocks;

/// <summary>A thread's totals since it began, under the id that the runtime gives it in a trace.</summary>
internal readonly record struct ThreadTimes(ulong Id, long ProcessorNs, long? RunQueueNs);

/// <summary>What the operating system has counted for one process.</summary>
internal abstract class SystemClocks(int ownPid) : IDisposable
{
    /// <summary>The id that the process knows itself by, which differs from ours in another pid namespace.</summary>
    public int OwnPid { get; } = ownPid;

    /// <summary>The processors that its control group may use.</summary>
    public virtual double? CpuLimit => null;

    public static SystemClocks Open(int pid) =>
        OperatingSystem.IsLinux() ? new LinuxClocks(pid, $"/proc/{pid}")
        : OperatingSystem.IsWindows() ? new WindowsClocks(pid)
        : OperatingSystem.IsMacOS() ? new MacClocks(pid)
        : throw new PlatformNotSupportedException();

    /// <summary>Empty once the process has ended.</summary>
    public abstract List<ThreadTimes> ReadThreads();

    /// <summary>Includes threads that have ended. Null once the process has.</summary>
    public abstract long? ReadProcessNs();

    public virtual long? ReadThrottledNs() => null;

    public abstract string? ReadName(ulong threadId);

    public virtual void Dispose()
    {
    }
}
