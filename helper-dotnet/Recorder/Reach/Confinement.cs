using System.IO.Compression;
using System.Reflection;
using System.Runtime.InteropServices;
using Dotflame.Decoder.Capture;
using Dotflame.Decoder.Capture.Unwinding;
using Dotflame.Decoder.Stacks;
using Microsoft.Win32.SafeHandles;

namespace Dotflame.Decoder.Reach;

/// <summary>
/// Loads a library that a container or another user could have written. First a seccomp filter takes from all of this process,
/// for good, everything but computing, using the files that it has open, and reading the memory of the library's own program.
/// </summary>
internal static unsafe class Confinement
{
    private const uint Allow = 0x7FFF0000, Fail = 0x50000, NoSuchFile = 2;
    private const int Absent = -1, SetFilter = 1, AllThreads = 1;

    /// <summary>A system call by its numbers, with the value that the lower half of one argument must have.</summary>
    private sealed record Rule(int OnX64, int OnArm, uint Action = Allow, int Argument = Absent, int Value = 0);

    private readonly record struct Instruction(ushort Code, byte IfTrue, byte IfFalse, uint Operand);

    private static readonly (int OnX64, int OnArm)[] Harmless =
    [
        (0, 63), (1, 64), (3, 57), (8, 62), (17, 67), (18, 68), (19, 65), (20, 66), (77, 46), (7, Absent), (271, 73), // read, write, close, lseek, pread, pwrite, readv, writev, ftruncate, poll, ppoll
        (4, Absent), (5, 80), (6, Absent), (262, 79), (332, 291), // stat and its kin, since ClrMD checks that the library exists
        (22, Absent), (293, 59), (124, 156), (98, 165), // pipe, pipe2, getsid, getrusage
        (9, 222), (10, 226), (11, 215), (12, 214), (25, 216), (324, 283), // mmap, mprotect, munmap, brk, mremap, membarrier
        (13, 134), (14, 135), (15, 139), (131, 132), (219, 128), // sigaction, sigprocmask, sigreturn, sigaltstack, restart_syscall
        (24, 124), (202, 98), (204, 123), (273, 99), (334, 293), (309, 168), (60, 93), (231, 94), // sched_yield, futex, sched_getaffinity, set_robust_list, rseq, getcpu, exit, exit_group
        (35, 101), (96, 169), (228, 113), (230, 115), (39, 172), (186, 178), (99, 179), (318, 278), // nanosleep, gettimeofday, clock_gettime, clock_nanosleep, getpid, gettid, sysinfo, getrandom
    ];

    /// <summary>Null until this process is confined. Then it is what was free before, since that can no longer be read.</summary>
    public static Room? RoomBefore { get; private set; }
    public static bool IsOn { get; private set; }

    public static void Load(string library, int pid)
    {
        const int NoNewPrivileges = 38, GlibcThread = 0x3D0F00, MuslThread = 0x7D0F00, NoSuchCall = 38;
        if (IsOn)
        {
            return;
        }
        LoadReferences(typeof(Confinement).Assembly, []);
        // A heap snapshot is compressed, by a native library.
        new DeflateStream(Stream.Null, CompressionLevel.Fastest).Dispose();
        RoomBefore = MemoryRoom.Of(Environment.ProcessId);
        // The loader must open the library, and its code runs at once. So every open answers 0, and there the library is open already.
        using (SafeFileHandle file = File.OpenHandle(library))
        {
            Require(Duplicate((int)file.DangerousGetHandle(), 0) == 0 && Libc.SystemCall(157, 167, NoNewPrivileges, 1) == 0); // prctl
        }
        Rule[] Opens(uint error) => [new(2, Absent, Fail | error), new(257, 56, Fail | error)];
        Install(Fail | Libc.NotPermitted,
        [
            .. Harmless.Select(call => new Rule(call.OnX64, call.OnArm)),
            .. Opens(0),
            .. new[] { 4, 8, 16, 17 }.Select(advice => new Rule(28, 233, Allow, 2, advice)), // madvise, to give memory back
            new(56, 220, Allow, 0, GlibcThread), new(56, 220, Allow, 0, MuslThread), new(435, 435, Fail | NoSuchCall), // clone, clone3
            new(234, 131, Allow, 0, Environment.ProcessId), new(200, 130, Fail | Libc.NoSuchProcess), // tgkill, tkill
            new(302, 261, Allow, 0, 0), new(203, 122, Allow, 0, 0), // prlimit and sched_setaffinity, of itself
            .. new[] { 1, 2, 3, 4, 1030 }.Select(command => new Rule(72, 25, Allow, 1, command)), // fcntl, for flags and copies
            new(310, 270, Allow, 0, pid), // process_vm_readv
            new(317, 277, Allow, 1, AllThreads), // seccomp, which can only take more away
        ]);
        IsOn = true;
        bool isLoaded = NativeLibrary.TryLoad(library, out _);
        Install(Allow, Opens(NoSuchFile));
        if (!isLoaded)
        {
            throw new StacksException("its debugging library does not load here, as when only one side has musl: run dotflame inside its container, with --docker or --pod");
        }
    }

    /// <summary>No assembly can be read afterwards. ClrMD's options name a type of Azure's, for downloads that we never ask for.</summary>
    private static void LoadReferences(Assembly assembly, HashSet<string> seen)
    {
        string[] wanted = ["Dotflame.", "Azure.Core", "Microsoft.Diagnostics.Runtime", "Microsoft.Win32.Primitives", "System."], unwanted = ["System.Net.", "System.Security.", "System.Private.Xml", "System.Xml.", "System.ClientModel", "System.Memory.Data"];
        foreach (AssemblyName name in assembly.GetReferencedAssemblies().Where(each => wanted.Any(each.Name!.StartsWith) && !unwanted.Any(each.Name!.StartsWith) && seen.Add(each.Name!)))
        {
            try
            {
                LoadReferences(Assembly.Load(name), seen);
            }
            catch (FileNotFoundException)
            {
                // The portable recorder leaves out what is never used.
            }
        }
    }

    private static void Install(uint otherwise, Rule[] rules)
    {
        const ushort Read = 0x20, Equal = 0x15, Return = 0x06;
        const uint Number = 0, Architecture = 4, Arguments = 16, X64 = 0xC000003E, Arm64 = 0xC00000B7;
        List<Instruction> program = [new(Read, 0, 0, Architecture), new(Equal, 1, 0, Registers.IsArm ? Arm64 : X64), new(Return, 0, 0, Fail | Libc.NotPermitted)];
        foreach (Rule rule in rules.Where(rule => (Registers.IsArm ? rule.OnArm : rule.OnX64) != Absent))
        {
            Instruction[] test = rule.Argument == Absent ? [] : [new(Read, 0, 0, Arguments + 8 * (uint)rule.Argument), new(Equal, 0, 1, (uint)rule.Value)];
            program.AddRange([new(Read, 0, 0, Number), new(Equal, 0, (byte)(test.Length + 1), (uint)(Registers.IsArm ? rule.OnArm : rule.OnX64)), .. test, new(Return, 0, 0, rule.Action)]);
        }
        program.Add(new(Return, 0, 0, otherwise));
        fixed (Instruction* start = program.ToArray())
        {
            nint* filter = stackalloc nint[] { program.Count, (nint)start };
            Require(Libc.SystemCall(317, 277, SetFilter, AllThreads, (long)filter) == 0);
        }
    }

    private static void Require(bool isDone) => _ = isDone ? 0
        : throw new StacksException("its debugging library is not ours, and this system cannot confine it: install its version of .NET here, or run dotflame as its user and inside its container");

    [DllImport("libc", EntryPoint = "dup2")]
    private static extern int Duplicate(int file, int number);
}
