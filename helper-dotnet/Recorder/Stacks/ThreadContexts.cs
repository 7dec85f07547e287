using System.Runtime.InteropServices;
using Dotflame.Decoder.Capture.Unwinding;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Turns a thread's general registers, in the order in which Linux gives them, into a CONTEXT.</summary>
internal static class ThreadContexts
{
    /// <summary>As many as arm64 has. x64 has 27.</summary>
    public const int Words = 34;

    /// <summary>The flags of a CONTEXT that has the control and integer registers.</summary>
    public static uint Flags => RuntimeInformation.ProcessArchitecture switch
    {
        Architecture.X64 => 0x100003,
        Architecture.Arm64 => 0x400003,
        Architecture.X86 => 0x10003,
        _ => throw new StacksException("the registers of this processor are not known"),
    };

    public static ulong StackPointer(ulong[] words) => words[Registers.IsArm ? 31 : 19];

    public static byte[] From(ulong[] words) => Registers.IsArm ? OfArm64(words) : OfX64(words);

    /// <summary>Both have X0 to X30, then the stack pointer and the program counter.</summary>
    public static byte[] OfArm64(ulong[] words)
    {
        byte[] bytes = BytesOf(new Arm64Context { ContextFlags = Flags, Cpsr = (uint)words[33] });
        MemoryMarshal.AsBytes(words.AsSpan(0, 33)).CopyTo(bytes.AsSpan(8));
        return bytes;
    }

    private static byte[] OfX64(ulong[] words) => BytesOf(new AMD64Context
    {
        ContextFlags = Flags,
        R15 = words[0],
        R14 = words[1],
        R13 = words[2],
        R12 = words[3],
        Rbp = words[4],
        Rbx = words[5],
        R11 = words[6],
        R10 = words[7],
        R9 = words[8],
        R8 = words[9],
        Rax = words[10],
        Rcx = words[11],
        Rdx = words[12],
        Rsi = words[13],
        Rdi = words[14],
        Rip = words[16],
        Cs = (ushort)words[17],
        EFlags = (int)words[18],
        Rsp = words[19],
        Ss = (ushort)words[20],
    });

    private static byte[] BytesOf<T>(T context) where T : unmanaged => MemoryMarshal.AsBytes(new Span<T>(ref context)).ToArray();
}
