namespace Dotflame.Decoder.Capture.Unwinding;

/// <summary>Evaluates the expressions that linkers, signal trampolines and hand-written assembly put into call frame information.</summary>
internal static class DwarfExpression
{
    private const int MostValues = 16;

    /// <summary>0 for an operation that is not known.</summary>
    public static ulong Evaluate(byte[] expression, ulong first, in Registers registers, StackCopy stack)
    {
        Span<ulong> values = stackalloc ulong[MostValues];
        int top = 0;
        values[0] = first;
        for (var reader = new ByteReader(expression); reader.Remaining > 0 && top < MostValues - 1;)
        {
            switch (reader.U8())
            {
                case 0x06: // deref
                    values[top] = stack.Word(values[top]);
                    break;
                case 0x23: // plus_uconst
                    values[top] += reader.VarInt();
                    break;
                case >= 0x30 and <= 0x4F and byte literal:
                    values[++top] = literal - 0x30u;
                    break;
                case >= 0x70 and <= 0x8F and byte register:
                    values[++top] = registers[register - 0x70] + (ulong)reader.SignedVarInt();
                    break;
                case (0x1A or 0x1C or 0x1E or 0x22 or 0x24 or 0x2A) and byte operation when top > 0:
                    (ulong right, ulong left) = (values[top--], values[top]);
                    values[top] = operation switch
                    {
                        0x1A => left & right,
                        0x1C => left - right,
                        0x1E => left * right,
                        0x22 => left + right,
                        0x24 => left << (int)right,
                        _ => left >= right ? 1u : 0,
                    };
                    break;
                default:
                    return 0;
            }
        }
        return values[top];
    }
}
