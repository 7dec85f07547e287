using System.Runtime.InteropServices;
using Dotflame.Decoder.Capture.Unwinding;

namespace Dotflame.Decoder.Capture;

/// <summary>The calls into Linux that several parts of the recorder share.</summary>
internal static unsafe class Libc
{
    public const int Monotonic = 1;
    public const int OwnThreadClock = 3;
    public const int NotPermitted = 1;
    public const int NoSuchProcess = 3;
    public const int Interrupted = 4;
    public const int Denied = 13;
    public const int Invalid = 22;
    private const long NsPerSecond = 1_000_000_000;

    public readonly record struct TimeSpec(nint Seconds, nint Nanoseconds)
    {
        public static TimeSpec Of(long ns) => new((nint)(ns / NsPerSecond), (nint)(ns % NsPerSecond));
    }

    public static int Error => Marshal.GetLastPInvokeError();

    public static long? ReadClock(int clock) => GetTime(clock, out TimeSpec time) == 0 ? time.Seconds * NsPerSecond + time.Nanoseconds : null;

    /// <summary>The Stopwatch counts the nanoseconds of the same clock.</summary>
    public static void SleepUntil(long stopwatch) => _ = Sleep(Monotonic, flags: 1, TimeSpec.Of(stopwatch), 0);

    /// <summary>For the calls that glibc or musl does not wrap.</summary>
    public static long SystemCall(int onX64, int onArm, long first = 0, long second = 0, long third = 0, long fourth = 0, long fifth = 0) =>
        Call(Registers.IsArm ? onArm : onX64, first, second, third, fourth, fifth);

    [DllImport("libc", EntryPoint = "pread")]
    public static extern nint ReadAt(nint file, byte* bytes, nint count, nint offset);

    [DllImport("libc", EntryPoint = "close")]
    public static extern int Close(int file);

    [DllImport("libc", EntryPoint = "waitid", SetLastError = true)]
    public static extern int WaitId(int kind, int id, out ChildState state, int options);

    [DllImport("libc", EntryPoint = "syscall", SetLastError = true)]
    private static extern long Call(long number, long first, long second, long third, long fourth, long fifth);

    [DllImport("libc", EntryPoint = "clock_gettime")]
    private static extern int GetTime(int clock, out TimeSpec time);

    [DllImport("libc", EntryPoint = "clock_nanosleep")]
    private static extern int Sleep(int clock, int flags, in TimeSpec until, nint left);

    /// <summary>A siginfo_t as waitid fills it.</summary>
    [StructLayout(LayoutKind.Explicit, Size = 128)]
    public readonly struct ChildState
    {
        public const int Exited = 1;

        [FieldOffset(8)]
        public readonly int Code;

        [FieldOffset(16)]
        public readonly int Pid;

        [FieldOffset(24)]
        public readonly int Status;

        public bool HasEnded => Code is >= Exited and <= 3;
    }
}
