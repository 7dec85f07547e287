using System.Runtime.InteropServices;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Dumps;

internal static class ThreadRegisters
{
    /// <summary>A thread's general registers, in the order of its CONTEXT. Empty where they are not known.</summary>
    public static byte[] Of(IDataReader memory, uint thread)
    {
        (int size, uint flags, Range general) = memory.Architecture switch
        {
            Architecture.X64 => (AMD64Context.Size, 0x100003u, 0x78..0xF8),
            Architecture.Arm64 => (Arm64Context.Size, 0x400003u, 0x08..0x108),
            _ => (0, 0u, 0..0),
        };
        byte[] context = new byte[size];
        return size > 0 && memory.GetThreadContext(thread, flags, context) ? context[general] : [];
    }

    /// <summary>0 where it is not known.</summary>
    public static ulong StackPointer(IDataReader memory, uint thread) =>
        Of(memory, thread) is { Length: > 0 } registers ? BitConverter.ToUInt64(registers, 8 * (memory.Architecture == Architecture.X64 ? 4 : 31)) : 0;
}
