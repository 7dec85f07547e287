using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace Dotflame.Decoder.Capture.Clocks;

/// <summary>Walks the one process's threads, since Process.Threads and Toolhelp copy those of the whole system.</summary>
internal sealed class WindowsClocks(int pid) : SystemClocks(pid)
{
    private const uint ProcessQueryInformation = 0x400;
    private const uint ThreadQueryLimitedInformation = 0x800;
    private const long NsPerUnit = 100;
    private readonly SafeProcessHandle process = OpenProcess(ProcessQueryInformation, inherit: false, pid);
    private bool hasNames = true;

    public static List<(uint Id, long ProcessorNs)> ListThreads(SafeProcessHandle process)
    {
        var times = new List<(uint, long)>();
        for (nint thread = Next(process, 0); thread != 0; thread = Next(process, thread))
        {
            if (GetThreadTimes(thread, out _, out _, out long kernel, out long user))
            {
                times.Add((GetThreadId(thread), (kernel + user) * NsPerUnit));
            }
        }
        return times;
    }

    public override List<ThreadTimes> ReadThreads() => ListThreads(process).ConvertAll(thread => new ThreadTimes(thread.Id, thread.ProcessorNs, null));

    public override long? ReadProcessNs() => GetProcessTimes(process, out _, out _, out long kernel, out long user) ? (kernel + user) * NsPerUnit : null;

    public override string? ReadName(ulong threadId)
    {
        using SafeWaitHandle thread = OpenThread(ThreadQueryLimitedInformation, inherit: false, (uint)threadId);
        try
        {
            if (!hasNames || thread.IsInvalid || GetThreadDescription(thread, out nint text) < 0)
            {
                return null;
            }
            string? name = Marshal.PtrToStringUni(text);
            Marshal.FreeHGlobal(text); // LocalFree
            return name;
        }
        catch (EntryPointNotFoundException)
        {
            // Threads have names since Windows 10 1607.
            hasNames = false;
            return null;
        }
    }

    public override void Dispose() => process.Dispose();

    /// <summary>Closes <paramref name="thread"/>, and returns 0 after the last.</summary>
    private static nint Next(SafeProcessHandle process, nint thread)
    {
        int status = NtGetNextThread(process, thread, ThreadQueryLimitedInformation, 0, 0, out nint next);
        if (thread != 0)
        {
            CloseHandle(thread);
        }
        return status == 0 ? next : 0;
    }

    [DllImport("ntdll")]
    private static extern int NtGetNextThread(SafeProcessHandle process, nint thread, uint access, uint attributes, uint flags, out nint next);

    [DllImport("kernel32")]
    private static extern SafeProcessHandle OpenProcess(uint access, bool inherit, int pid);

    [DllImport("kernel32")]
    private static extern SafeWaitHandle OpenThread(uint access, bool inherit, uint id);

    [DllImport("kernel32")]
    private static extern uint GetThreadId(nint thread);

    [DllImport("kernel32")]
    private static extern bool GetThreadTimes(nint thread, out long created, out long ended, out long kernel, out long user);

    [DllImport("kernel32")]
    private static extern bool GetProcessTimes(SafeProcessHandle process, out long created, out long ended, out long kernel, out long user);

    [DllImport("kernelbase")]
    private static extern int GetThreadDescription(SafeWaitHandle thread, out nint text);

    [DllImport("kernel32")]
    public static extern bool CloseHandle(nint handle);
}
