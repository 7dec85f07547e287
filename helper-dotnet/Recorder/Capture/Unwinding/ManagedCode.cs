using System.Runtime.InteropServices;

namespace Dotflame.Decoder.Capture.Unwinding;

/// <summary>
/// Finds the unwind data of code that the JIT has made. The word before a method points to its header (RealCodeHeader in
/// the runtime's codeman.h): four pointers, a count, and a RUNTIME_FUNCTION for the method and for each of its handlers.
/// Going by that, and not by events, needs no rundown and works from a method's first call.
/// </summary>
internal static class ManagedCode
{
    private const int LongestMethodBytes = 1 << 20;
    private const int CountOffset = 32;
    private const int MostHandlers = 4096;

    /// <summary>Null for a stub.</summary>
    public static FrameRule? RuleAt(AddressSpace memory, ulong address, bool isInCall)
    {
        if (Registers.IsArm)
        {
            return RuleOnArm(memory, address, isInCall);
        }
        // Each page is read with the last word of the one before, since a method is aligned to only 4 bytes.
        Span<byte> bytes = stackalloc byte[sizeof(ulong) + AddressSpace.PageBytes];
        for (ulong page = address & ~(AddressSpace.PageBytes - 1ul); address - page < LongestMethodBytes; page -= AddressSpace.PageBytes)
        {
            if (!memory.HoldsCode(page, out _) || memory.Read(page, bytes[sizeof(ulong)..]) < AddressSpace.PageBytes)
            {
                return null;
            }
            MemoryMarshal.Write(bytes, memory.Read<ulong>(page - sizeof(ulong)));
            for (int offset = (int)Math.Min(address - page, AddressSpace.PageBytes - 1) & ~3; offset >= 0; offset -= 4)
            {
                ulong start = page + (ulong)offset;
                if (FunctionsOf(memory, MemoryMarshal.Read<ulong>(bytes[offset..]), start) is [RuntimeFunction first, ..] functions)
                {
                    ulong origin = start - first.Begin;
                    // The list may end in an entry that was never filled.
                    return Array.Find(functions, each => address - origin - each.Begin < each.End - each.Begin) is { End: > 0 } function ? UnwindInfo.RuleAt(memory, origin, function, address, isInCall) : null;
                }
            }
        }
        return null;
    }

    /// <summary>On Arm every method keeps the chain of frame pointers, but not yet in its first instructions, nor in its last.</summary>
    public static FrameRule? RuleOnArm(AddressSpace memory, ulong address, bool isInCall)
    {
        const uint Return = 0xD65F03C0, StoresFrame = 0xA8007BFD, SetsFramePointer = 0x910003FD, Jump = 0xD61F0000;
        // A stub only loads registers with adrp, add and ldr, and jumps through one.
        if (!isInCall && MemoryMarshal.Cast<byte, uint>(memory.Bytes(address, 20)).ToArray()
            .FirstOrDefault(each => (each & 0x9F000000) != 0x90000000 && each >> 24 is not (0x91 or 0x58) && each >> 22 != 0x3E5) is uint next && (next & 0xFFFFFC1F) == Jump)
        {
            return null;
        }
        uint instruction = isInCall ? 0 : memory.Read<uint>(address);
        return instruction == Return || (instruction & 0xFE407FFF) == StoresFrame || (instruction & 0xFFC003FF) == SetsFramePointer ? FrameRule.OfLeaf : FrameRule.OfChain;
    }

    /// <summary>Empty unless <paramref name="header"/> is that of a method which begins at <paramref name="start"/>.</summary>
    private static RuntimeFunction[] FunctionsOf(AddressSpace memory, ulong header, ulong start)
    {
        // Headers lie in the runtime's heaps or beside the code, which rules out nearly all words without a read.
        const long NearBytes = 1L << 42;
        if ((header & 3) != 0 || header - start + NearBytes >= 2 * NearBytes)
        {
            return [];
        }
        (uint count, RuntimeFunction first) = memory.Read<Header>(header + CountOffset);
        // The unwind data follows the code, and has version 1.
        bool fits = count is > 0 and <= MostHandlers && first.Begin < first.End && first.End <= first.Info && first.Info - first.Begin < LongestMethodBytes
            && (memory.Read<byte>(start - first.Begin + first.Info) & 7) == 1;
        return fits ? MemoryMarshal.Cast<byte, RuntimeFunction>(memory.Bytes(header + CountOffset + 4, 12 * count)).ToArray() : [];
    }

    private readonly record struct Header(uint Count, RuntimeFunction First);
}
