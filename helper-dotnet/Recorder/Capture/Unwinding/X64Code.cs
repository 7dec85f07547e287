using System.Buffers.Binary;

namespace Dotflame.Decoder.Capture.Unwinding;

/// <summary>Recognises the few x64 instructions that make and leave frames.</summary>
internal static class X64Code
{
    /// <summary>Whether these eight bytes end in a call, as those before a return address do.</summary>
    public static bool EndInCall(ulong before)
    {
        byte Back(int count) => (byte)(before >> (64 - 8 * count));
        bool IsIndirect(int length) => Back(length) == 0xFF && Back(length - 1) is byte operand && (operand & 0x38) == 0x10 && length == (operand >> 6, operand & 7) switch
        {
            (0, 5) or (2, not 4) => 6,
            (0, 4) => (Back(length - 2) & 7) == 5 ? 7 : 3,
            (0 or 3, _) => 2,
            (1, 4) => 4,
            (1, _) => 3,
            _ => 7,
        };
        return Back(5) == 0xE8 || IsIndirect(2) || IsIndirect(3) || IsIndirect(4) || IsIndirect(6) || IsIndirect(7);
    }

    /// <summary>What a prolog takes from the stack after it has set the frame pointer, as far as it has the usual form.</summary>
    public static int BytesBelowFramePointer(ReadOnlySpan<byte> code)
    {
        int set = code.IndexOf((ReadOnlySpan<byte>)[0x48, 0x89, 0xE5]);
        int bytes = 0;
        for (code = set < 0 ? [] : code[(set + 3)..]; code is [>= 0x50 and <= 0x57, ..] or [0x41, >= 0x50 and <= 0x57, ..]; code = code[(code[0] == 0x41 ? 2 : 1)..])
        {
            bytes += sizeof(ulong);
        }
        return bytes + code switch
        {
            [0x48, 0x83, 0xEC, < 0x80 and byte size, ..] => size,
            [0x48, 0x81, 0xEC, _, _, _, 0, ..] => BinaryPrimitives.ReadInt32LittleEndian(code[3..]),
            _ => 0,
        };
    }

    /// <summary>
    /// The rule for code that stands in an epilog, or null. Unwind data describes only the prolog, so an epilog has to be
    /// read: pops, and then a return or a jump out of the function.
    /// </summary>
    public static FrameRule? RuleInEpilog(ReadOnlySpan<byte> code, ulong address, ulong functionStart, ulong functionEnd)
    {
        int length = code.Length;
        var popped = new List<int>();
        for (; code is [>= 0x58 and <= 0x5F, ..] or [0x41, >= 0x58 and <= 0x5F, ..]; code = code[(code[0] == 0x41 ? 2 : 1)..])
        {
            popped.Add(Registers.OfEncoding[code[0] == 0x41 ? code[1] - 0x50 : code[0] - 0x58]);
        }
        bool leaves = code switch
        {
            [0xC3 or 0xC2, ..] or [0xF3, 0xC3, ..] or [0xFF, 0x25, ..] => true,
            // The prefix marks a tail call, which a jump through a switch's table lacks.
            [>= 0x48 and <= 0x4F, 0xFF, byte operand, ..] => (operand & 0x38) == 0x20,
            [0xFF or 0xEB, ..] or [0x41, 0xFF, ..] => popped.Count > 0,
            [0xE9, _, _, _, _, ..] => address + (ulong)(length - code.Length + 5 + BinaryPrimitives.ReadInt32LittleEndian(code[1..])) is ulong target
                && (target <= functionStart || target >= functionEnd),
            _ => false,
        };
        popped.Add(Registers.Return);
        return leaves ? new FrameRule(Registers.Sp, 8 * popped.Count, [.. popped.Select((register, index) => new SavedRegister(register, 8 * (index - popped.Count)))]) : null;
    }
}
