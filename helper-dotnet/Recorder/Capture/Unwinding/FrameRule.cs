namespace Dotflame.Decoder.Capture.Unwinding;

/// <summary>
/// Where the caller's value of a register is: in memory at an offset from the frame's base or at the result of an
/// expression, or else in another register.
/// </summary>
internal readonly record struct SavedRegister(int Number, long Offset, byte[]? Expression = null, int InRegister = -1);

/// <summary>How to get from one instruction to its caller's registers. A frame's base is the stack pointer before the call.</summary>
internal sealed record FrameRule(int BaseRegister, long BaseOffset, SavedRegister[] Saved)
{
    /// <summary>Follows the chain of frame pointers.</summary>
    public static readonly FrameRule OfChain = new(Registers.Fp, 16, [new(Registers.Fp, -16), new(Registers.Return, -8)]);

    /// <summary>For code that has put nothing on the stack.</summary>
    public static readonly FrameRule OfLeaf = Registers.IsArm ? new(Registers.Sp, 0, []) : new(Registers.Sp, 8, [new(Registers.Return, -8)]);

    public static readonly FrameRule OfStart = OfLeaf with { IsOutermost = true };

    public byte[]? BaseExpression { get; init; }

    /// <summary>The thread began in this function.</summary>
    public bool IsOutermost { get; init; }

    /// <summary>Its caller made no call, but was interrupted.</summary>
    public bool IsSignalFrame { get; init; }

    /// <summary>How far at least the frame pointer lies above the stack pointer, for when it has to be searched.</summary>
    public int LeastFrameBytes { get; init; }

    /// <summary>The address after the function, or 0.</summary>
    public ulong End { get; init; }

    /// <summary>False if the stack does not hold what the rule needs.</summary>
    public bool TryStep(ref Registers registers, StackCopy stack)
    {
        if (BaseExpression is null && registers[BaseRegister] == 0)
        {
            return false;
        }
        ulong frameBase = BaseExpression is null ? registers[BaseRegister] + (ulong)BaseOffset : DwarfExpression.Evaluate(BaseExpression, 0, registers, stack);
        Span<ulong> values = stackalloc ulong[Saved.Length];
        for (int index = 0; index < values.Length; index++)
        {
            SavedRegister saved = Saved[index];
            ulong address = saved.Expression is null ? frameBase + (ulong)saved.Offset : DwarfExpression.Evaluate(saved.Expression, frameBase, registers, stack);
            // An epilog has popped what lies below the stack pointer, though its rule still lists it.
            values[index] = saved.InRegister >= 0 ? registers[saved.InRegister] : address < stack.Start ? registers[saved.Number] : stack.Word(address);
        }
        for (int index = 0; index < values.Length; index++)
        {
            registers[Saved[index].Number] = values[index];
        }
        bool climbs = frameBase > registers[Registers.Sp] || (Registers.IsArm && frameBase == registers[Registers.Sp]);
        registers[Registers.Sp] = frameBase;
        // Arm may sign a return address in its top bits.
        registers[Registers.Pc] = Registers.IsArm ? registers[Registers.Return] & 0xFFFF_FFFF_FFFF : registers[Registers.Return];
        return climbs && !stack.HasFailed;
    }
}
