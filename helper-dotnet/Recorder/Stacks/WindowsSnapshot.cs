using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace Dotflame.Decoder.Stacks;

/// <summary>A clone of a process's memory, with its threads' registers of the same moment. ClrMD's own snapshot takes the registers later, from the running threads.</summary>
internal sealed unsafe class WindowsSnapshot : IDisposable
{
    private const uint AllAccess = 0x1FFFFF;
    private const uint CloneWithThreadsAndContexts = 0x1 | 0x80 | 0x100;
    private const int CloneInformation = 1, WalkThreads = 3;
    private const nint OwnProcess = -1;
    private readonly nint snapshot;
    private readonly nint clone;

    public WindowsSnapshot(int pid)
    {
        using SafeProcessHandle process = OpenProcess(AllAccess, inherit: false, pid);
        if (process.IsInvalid)
        {
            throw new StacksException(PausedProcess.NotAllowed);
        }
        Check(PssCaptureSnapshot(process, CloneWithThreadsAndContexts, ThreadContexts.Flags, out snapshot));
        Check(PssQuerySnapshot(snapshot, CloneInformation, out clone, sizeof(nint)));
    }

    public int ClonePid => GetProcessId(clone);

    public Dictionary<uint, byte[]> ReadContexts()
    {
        var contexts = new Dictionary<uint, byte[]>();
        Check(PssWalkMarkerCreate(0, out nint marker));
        while (PssWalkSnapshot(snapshot, WalkThreads, marker, out ThreadEntry thread, sizeof(ThreadEntry)) == 0)
        {
            // A thread that has ended has none.
            if (thread.Context != 0)
            {
                contexts[thread.ThreadId] = new Span<byte>((void*)thread.Context, thread.ContextBytes).ToArray();
            }
        }
        _ = PssWalkMarkerFree(marker);
        return contexts.Count > 0 ? contexts : throw new StacksException("the system's snapshot of it has no registers");
    }

    public void Dispose()
    {
        _ = TerminateProcess(clone, 0);
        _ = PssFreeSnapshot(OwnProcess, snapshot);
    }

    private static void Check(uint error)
    {
        if (error != 0)
        {
            throw new StacksException($"the system made no snapshot of it, with error {error}");
        }
    }

    [DllImport("kernel32")]
    private static extern SafeProcessHandle OpenProcess(uint access, bool inherit, int pid);

    [DllImport("kernel32")]
    private static extern int GetProcessId(nint process);

    [DllImport("kernel32")]
    private static extern bool TerminateProcess(nint process, uint exitCode);

    [DllImport("kernel32")]
    private static extern uint PssCaptureSnapshot(SafeProcessHandle process, uint flags, uint contextFlags, out nint snapshot);

    [DllImport("kernel32")]
    private static extern uint PssQuerySnapshot(nint snapshot, int kind, out nint clone, int bytes);

    [DllImport("kernel32")]
    private static extern uint PssWalkMarkerCreate(nint allocator, out nint marker);

    [DllImport("kernel32")]
    private static extern uint PssWalkSnapshot(nint snapshot, int kind, nint marker, out ThreadEntry entry, int bytes);

    [DllImport("kernel32")]
    private static extern uint PssWalkMarkerFree(nint marker);

    [DllImport("kernel32")]
    private static extern uint PssFreeSnapshot(nint process, nint snapshot);

    /// <summary>PSS_THREAD_ENTRY. A time is two halves, so it is aligned to four bytes.</summary>
    [StructLayout(LayoutKind.Sequential)]
    internal struct ThreadEntry
    {
        public uint ExitStatus;
        public nint Teb;
        public uint ProcessId, ThreadId;
        public nint Affinity;
        public int Priority, BasePriority;
        public nint LastCallArgument;
        public ushort LastCall;
        public fixed uint Times[8];
        public nint StartAddress;
        public fixed uint CaptureTime[2];
        public uint Flags;
        public ushort SuspendCount, ContextBytes;
        public nint Context;
    }
}
