namespace Dotflame.Decoder.Capture.Unwinding;

/// <summary>
/// musl, the C library of Alpine, is built without unwind data, so its frames are read from its code. Searching the stack
/// instead would find the return addresses of old calls.
/// </summary>
internal static class MuslCode
{
    /// <summary>The stack pointer as an offset from a register's present value, and at which offsets the frame pointer was set and restored on the way.</summary>
    private readonly record struct Path(ulong Address, int Register, int Offset, int? SetAt = null, int? FrameAt = null);

    private const int MostInstructions = 4000;

    /// <summary>The kernel's ucontext_t has the interrupted rbp, rsp and rip at 120, 160 and 168 bytes from the stack pointer.</summary>
    private static readonly FrameRule OfSignal = new(Registers.Sp, 0, [new(Registers.Fp, 0, [0x77, 0xF8, 0]), new(Registers.Return, 0, [0x77, 0xA8, 1])])
    {
        BaseExpression = [0x77, 0xA0, 1, 0x06],
        IsSignalFrame = true,
    };

    /// <summary>musl calls main and each thread's function through a pointer, and hands the result straight to exit or pthread_exit.</summary>
    public static FrameRule? RuleAt(AddressSpace memory, ulong address, bool isInCall)
    {
        if (Registers.IsArm)
        {
            return isInCall && (memory.Read<uint>(address - 4) & 0xFFFFFC1F) == 0xD63F0000 && memory.Read<uint>(address) >> 26 == 0x25 ? FrameRule.OfStart : null;
        }
        return memory.Bytes(address, 9) switch
        {
            [0x89, 0xC7, 0xE8, ..] or [0x48, 0x89, 0xC7, 0xE8, ..] when isInCall && memory.Read<byte>(address - 5) != 0xE8 => FrameRule.OfStart,
            [0x48, 0xC7, 0xC0, 15, 0, 0, 0, 0x0F, 0x05] => OfSignal, // rt_sigreturn
            _ => FollowToReturn(memory, address),
        };
    }

    /// <summary>Takes the way with the fewest calls, since another function may follow a call that never returns.</summary>
    private static FrameRule? FollowToReturn(AddressSpace memory, ulong address)
    {
        const int Wide = 0x48;
        var open = new PriorityQueue<Path, int>([(new(address, Registers.Sp, 0), 0)]);
        for (HashSet<ulong> seen = []; seen.Count < MostInstructions && open.TryDequeue(out Path path, out int calls);)
        {
            if (!seen.Add(path.Address) || X64Instruction.At(memory.Bytes(path.Address, 2 * X64Instruction.MostBytes)) is not X64Instruction next)
            {
                continue;
            }
            path = path with { Address = path.Address + (ulong)next.Length };
            Path jumped = path with { Address = path.Address + (ulong)next.Immediate };
            Path Moved(int bytes) => path with { Offset = path.Offset + bytes };
            Path FromFrame(int bytes) => path with { Register = path.SetAt is null ? Registers.Fp : Registers.Sp, Offset = (path.SetAt ?? 0) + bytes };
            if (next.Opcode == 0xC3)
            {
                int size = path.Offset + 8;
                return new(path.Register, size, [new(Registers.Return, -8), .. path.FrameAt is int at ? [new SavedRegister(Registers.Fp, at - size)] : Array.Empty<SavedRegister>()]);
            }
            Path[] ways = (next.Opcode, next.Rex, next.Operands) switch
            {
                (0x89, Wide, 0xE5) => [path with { SetAt = path.Offset }], // mov rbp, rsp
                (0x5D, 0, _) => [Moved(8) with { FrameAt = path.Offset }], // pop rbp
                (0xC9, _, _) => [FromFrame(8) with { FrameAt = path.SetAt ?? 0 }], // leave
                (0x89, Wide, 0xEC) or (0x8D, Wide, 0x65 or 0xA5) => [FromFrame(next.Displacement)], // mov or lea rsp, from rbp
                (0x81 or 0x83, Wide, 0xC4 or 0xEC) => [Moved(next.Operands == 0xC4 ? next.Immediate : -next.Immediate)], // add or sub rsp
                ((>= 0x50 and <= 0x57) or 0x68 or 0x6A, _, _) => [Moved(-8)], // push
                (0xFF, _, int operands) when (operands & 0x38) == 0x30 => [Moved(-8)],
                (0xFF, _, int operands) when (operands & 0x38) == 0x20 => [], // jmp through a pointer
                ( >= 0x58 and <= 0x5F, _, _) => [Moved(8)], // pop
                (0xE9 or 0xEB, _, _) => [jumped],
                ((>= 0x70 and <= 0x7F) or (>= 0x0F80 and <= 0x0F8F), _, _) => [path, jumped],
                (0xCC or 0xF4 or 0x0F0B, _, _) => [], // int3, hlt, ud2
                _ => [path],
            };
            open.EnqueueRange(ways, calls + (next.Opcode == 0xE8 ? 1 : 0));
        }
        return null;
    }
}
