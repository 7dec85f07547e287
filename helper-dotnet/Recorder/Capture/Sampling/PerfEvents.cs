using System.Runtime.InteropServices;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.Capture.Unwinding;

namespace Dotflame.Decoder.Capture.Sampling;

/// <summary>
/// The kernel's sampling timers or counters of page faults for one process (perf_event_open(2)): one for each thread and core,
/// which new threads inherit, and a ring of samples for each core. The kernel copies registers and stack without stopping the thread.
/// </summary>
internal sealed unsafe class PerfEvents : IDisposable
{
    public delegate void SampleHandler(ReadOnlySpan<byte> sample, bool isInKernel);

    /// <summary>Each takes about a kilobyte of the kernel's memory.</summary>
    private const int MostEvents = 32_768;
    private const int MostRingBytes = 2 << 20;
    private const int LeastRingBytes = 256 << 10;
    private const ulong Inherit = 1 << 1, NotInKernel = 1 << 5, UseClockId = 1 << 25, OnlyThreadsInherit = 1ul << 35;
    private const int HeadOffset = 1024, TailOffset = 1032;
    private readonly bool isOfFaults;
    private readonly List<(int File, int Core)> files = [];
    private readonly Dictionary<int, (int File, nint Page, int Bytes)> rings = [];
    private readonly byte[] wrapped = new byte[ushort.MaxValue];
    private ulong flags = Inherit | UseClockId | OnlyThreadsInherit;

    /// <summary>
    /// <paramref name="replaced"/> is closed only once all the new timers are open, so that it goes on if the system refuses
    /// them, and before the rings are made, which need its memory.
    /// </summary>
    public PerfEvents(LinuxThreads threads, long periodNs, PerfEvents? replaced = null) : this(threads, periodNs, replaced, isOfFaults: false)
    {
    }

    private PerfEvents(LinuxThreads threads, long period, PerfEvents? replaced, bool isOfFaults)
    {
        (Period, this.isOfFaults) = (period, isOfFaults);
        int[] cores = [.. (KernelFile.Text("/sys/devices/system/cpu/online") ?? $"0-{Environment.ProcessorCount - 1}").Trim().Split(',')
            .Select(range => Array.ConvertAll(range.Split('-'), int.Parse)).SelectMany(ends => Enumerable.Range(ends[0], ends[^1] - ends[0] + 1))];
        try
        {
            // A thread that starts meanwhile may have no timer to inherit. If it gets two, its clock still decides its total.
            var opened = new HashSet<int>();
            for (int pass = 0; pass < 2; pass++)
            {
                int[] tids = [.. threads.ListTids().Where(opened.Add)];
                if ((long)opened.Count * cores.Length > MostEvents)
                {
                    throw new SamplerException("The process has too many threads for perf on this many cores: record with --sampler ptrace.");
                }
                RequireDescriptor(opened.Count * cores.Length);
                Array.ForEach(tids, tid => Array.ForEach(cores, core => Open(tid, core)));
            }
            replaced?.Dispose();
            files.ForEach(each => Connect(each.File, each.Core, cores.Length));
        }
        catch (SamplerException)
        {
            Dispose();
            throw;
        }
    }

    /// <summary>In nanoseconds, or in faults.</summary>
    public long Period { get; }
    public bool IsOpen => files.Count > 0;

    /// <summary>A ring has no room for another sample, so some may have been lost.</summary>
    public bool IsFull => rings.Values.Any(ring => Volatile.Read(ref *(long*)(ring.Page + HeadOffset)) - *(long*)(ring.Page + TailOffset) > ring.Bytes - ushort.MaxValue);

    /// <summary>How long the rings may be left, with room to spare.</summary>
    public long LongestRestNs { get; private set; } = 40_000_000;

    /// <summary>The kernel's order of the x64 registers.</summary>
    private static ReadOnlySpan<byte> Numbers => [0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15];

    public static PerfEvents OfPageFaults(LinuxThreads threads, int period) => new(threads, period, replaced: null, isOfFaults: true);

    /// <summary>Unwinds the registers and stack at the end of a sample. Null if it has none.</summary>
    public static ulong[]? Walk(ByteReader reader, Unwinder unwinder, bool isInKernel)
    {
        if (reader.U64() == 0)
        {
            return null;
        }
        Registers registers = Registers.From(MemoryMarshal.Cast<byte, ulong>(reader.Bytes(sizeof(ulong) * (Registers.IsArm ? Registers.Count : Numbers.Length))), Numbers);
        ReadOnlySpan<byte> room = reader.Bytes((long)reader.U64());
        // A thread that is ending has no stack left.
        if (room.Length == 0 || (int)reader.U64() is not (> 0 and int length))
        {
            return null;
        }
        unwinder.Stack.Take(registers[Registers.Sp], room[..length]);
        return unwinder.Walk(registers, isInKernel);
    }

    /// <summary>Starts or stops all the timers that the calling thread has opened.</summary>
    public static void Switch(bool isOn) => Libc.SystemCall(157, 167, isOn ? 32 : 31); // prctl

    /// <summary>A sample has the ids of process and thread, the time, a fault's address, the registers and the stack.</summary>
    public void Drain(SampleHandler handle)
    {
        const int Sample = 9, InKernel = 1;
        foreach ((_, nint page, int size) in rings.Values)
        {
            var ring = new ReadOnlySpan<byte>((byte*)page + Environment.SystemPageSize, size);
            ref long tail = ref *(long*)(page + TailOffset);
            for (long head = Volatile.Read(ref *(long*)(page + HeadOffset)); tail < head;)
            {
                ReadOnlySpan<byte> record = ring[(int)(tail & (size - 1))..];
                var header = new ByteReader(record);
                (uint type, int mode, int length) = (header.U32(), header.U16() & 7, header.U16());
                if (length > record.Length)
                {
                    record.CopyTo(wrapped);
                    ring[..(length - record.Length)].CopyTo(wrapped.AsSpan(record.Length));
                    record = wrapped;
                }
                if (type == Sample)
                {
                    handle(record[8..length], mode == InKernel);
                }
                Volatile.Write(ref tail, tail + length);
            }
        }
    }

    public void Dispose()
    {
        files.ForEach(each => Libc.Close(each.File));
        foreach ((_, nint page, int bytes) in rings.Values)
        {
            _ = Unmap(page, Environment.SystemPageSize + bytes);
        }
        files.Clear();
        rings.Clear();
    }

    private void Open(int tid, int core)
    {
        const int CloseOnExec = 8;
        var attributes = new Attributes(flags, Period, isOfFaults);
        int file = (int)Libc.SystemCall(298, 241, (long)&attributes, tid, core, -1, CloseOnExec); // perf_event_open
        if (file < 0 && Libc.Error == Libc.Invalid && (flags & OnlyThreadsInherit) != 0)
        {
            // Before Linux 5.13 child processes inherit too, and their samples are passed over.
            flags &= ~OnlyThreadsInherit;
            Open(tid, core);
            return;
        }
        if (file < 0 && isOfFaults && Libc.Error == Libc.Denied && (flags & NotInKernel) == 0)
        {
            // An ordinary user may see the faults of the program's own code, but not those inside its system calls.
            flags |= NotInKernel;
            Open(tid, core);
            return;
        }
        if (file < 0)
        {
            _ = Libc.Error == Libc.NoSuchProcess ? 0 : throw Refusal();
            return;
        }
        files.Add((file, core));
        RequireDescriptor(file);
    }

    private static void RequireDescriptor(int number) => _ = number < KernelFile.MostKeptOpen ? 0
        : throw new SamplerException("The process has too many threads for perf under this limit of open files: raise ulimit -Hn, or record with --sampler ptrace.");

    /// <summary>Sends a timer's samples to the ring of its core, which the first one makes.</summary>
    private void Connect(int file, int core, int coreCount)
    {
        const int SetOutput = 0x2405;
        if (rings.TryGetValue(core, out (int File, nint, int) ring))
        {
            _ = Control(file, SetOutput, ring.File) == 0 ? 0 : throw Refusal();
            return;
        }
        // The rings are locked in memory, of which a user may have little.
        const int ReadAndWrite = 3, Shared = 1;
        for (int bytes = coreCount <= 16 ? MostRingBytes : MostRingBytes / 2; !rings.ContainsKey(core); bytes /= 2)
        {
            nint page = bytes >= LeastRingBytes ? Map(0, Environment.SystemPageSize + bytes, ReadAndWrite, Shared, file, 0) : throw Refusal();
            _ = page != -1 && rings.TryAdd(core, (file, page, bytes));
            LongestRestNs = Math.Min(LongestRestNs, bytes / ushort.MaxValue / 2 * Period);
        }
    }

    /// <summary>Without the right to sample in the kernel, all time in system calls would be missing, which ptrace does see.</summary>
    private static SamplerException Refusal() =>
        new($"The system refuses perf_event_open ({Marshal.GetLastPInvokeErrorMessage()}): record as root or with the capability PERFMON, or with --sampler ptrace.");

    [DllImport("libc", EntryPoint = "ioctl", SetLastError = true)]
    private static extern int Control(int file, nint request, nint argument);

    [DllImport("libc", EntryPoint = "mmap", SetLastError = true)]
    private static extern nint Map(nint address, nint bytes, int protection, int flags, int file, nint offset);

    [DllImport("libc", EntryPoint = "munmap")]
    private static extern int Unmap(nint address, nint bytes);

    /// <summary>A perf_event_attr for the software event cpu-clock or page-faults.</summary>
    [StructLayout(LayoutKind.Explicit, Size = Bytes)]
    private readonly struct Attributes(ulong flags, long period, bool isOfFaults)
    {
        private const int Bytes = 112;

        [FieldOffset(0)] private readonly int type = 1;
        [FieldOffset(4)] private readonly int size = Bytes;
        [FieldOffset(8)] private readonly long config = isOfFaults ? 2 : 0;
        [FieldOffset(16)] private readonly long period = period;

        /// <summary>TID, TIME, ADDR, REGS_USER and STACK_USER.</summary>
        [FieldOffset(24)] private readonly ulong contents = 2 | 4 | (isOfFaults ? 8ul : 0) | 1 << 12 | 1 << 13;
        [FieldOffset(40)] private readonly ulong flags = flags;

        /// <summary>All general registers, the stack pointer and the program counter.</summary>
        [FieldOffset(80)] private readonly ulong registers = Registers.IsArm ? (1ul << Registers.Count) - 1 : 0xFF01FF;

        /// <summary>A record can hold little more than 63 kB. Faults come in bursts, of which a ring should hold many.</summary>
        [FieldOffset(88)] private readonly int stackBytes = (isOfFaults ? 16 : 63) << 10;
        [FieldOffset(92)] private readonly int clock = Libc.Monotonic;
    }
}
