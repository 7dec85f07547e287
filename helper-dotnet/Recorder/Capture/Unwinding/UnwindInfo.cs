namespace Dotflame.Decoder.Capture.Unwinding;

/// <summary>A RUNTIME_FUNCTION. All three are relative to the start of an image or of a heap of code.</summary>
internal readonly record struct RuntimeFunction(uint Begin, uint End, uint Info) : IComparable<RuntimeFunction>
{
    public int CompareTo(RuntimeFunction other) => Begin.CompareTo(other.Begin);

    /// <summary>The one that holds the offset, of some that are in order.</summary>
    public static RuntimeFunction? Find(ReadOnlySpan<RuntimeFunction> functions, ulong offset)
    {
        int found = functions.BinarySearch(new RuntimeFunction((uint)offset, 0, 0));
        int index = found < 0 ? ~found - 1 : found;
        return index >= 0 && offset < functions[index].End ? functions[index] : null;
    }
}

/// <summary>Reads the x64 unwind data of Windows. The runtime uses it for managed code on every system.</summary>
internal static class UnwindInfo
{
    private const int IsChained = 4;
    private const int MostChained = 32;

    public static FrameRule RuleAt(AddressSpace memory, ulong origin, RuntimeFunction function, ulong address, bool isInCall)
    {
        (ulong start, ulong end) = (origin + function.Begin, origin + function.End);
        FrameRule? inEpilog = isInCall ? null : X64Code.RuleInEpilog(memory.Bytes(address, 32), address, start, end);
        // A jump may also lead to another part of a function that was split, and then nothing has been popped.
        bool mayStayInside = inEpilog is { Saved.Length: 1 } && memory.Read<byte>(address) == 0xE9 && memory.Read<byte>(address - 1) is < 0x58 or > 0x5F;
        FrameRule rule = inEpilog is null || mayStayInside ? Undo(memory, origin, function, isInCall ? ulong.MaxValue : address - start) : inEpilog;
        return rule with { End = end };
    }

    /// <summary>Takes back the steps of the prolog that have run, last first.</summary>
    private static FrameRule Undo(AddressSpace memory, ulong origin, RuntimeFunction function, ulong offset)
    {
        var saved = new List<SavedRegister>();
        (int baseRegister, long bytes, long baseAt) = (Registers.Sp, 0, 0);
        bool isInterrupt = false;
        for (int link = 0; link < MostChained; link++, offset = ulong.MaxValue)
        {
            ulong info = origin + function.Info;
            var header = new ByteReader(memory.Bytes(info, 4));
            (int flags, _, int count, byte frame) = (header.U8() >> 3, header.U8(), header.U8(), header.U8());
            for (var codes = new ByteReader(memory.Bytes(info + 4, 2 * count)); codes.Remaining > 0;)
            {
                (bool hasRun, byte code) = (codes.U8() <= offset, codes.U8());
                (int operation, int operand) = (code & 0xF, code >> 4);
                long extra = operation switch
                {
                    1 => operand == 0 ? codes.U16() * 8 : codes.U32(),
                    4 or 8 => codes.U16() * 8,
                    5 or 9 or 11 => codes.U32(),
                    _ => 0,
                };
                switch (hasRun ? operation : -1)
                {
                    case 0: // PUSH_NONVOL
                        saved.Add(new(Registers.OfEncoding[operand], bytes));
                        bytes += 8;
                        break;
                    case 1 or 2: // ALLOC_LARGE, ALLOC_SMALL
                        bytes += operation == 1 ? extra : operand * 8 + 8;
                        break;
                    case 3 or 11: // SET_FPREG, and the runtime's own SET_FPREG_LARGE
                        (baseRegister, baseAt) = (Registers.OfEncoding[frame & 0xF], bytes + 16 * (operation == 3 ? frame >> 4 : extra));
                        break;
                    case 4 or 5: // SAVE_NONVOL, near and far
                        saved.Add(new(Registers.OfEncoding[operand], extra));
                        break;
                    case 10: // PUSH_MACHFRAME
                        (isInterrupt, bytes) = (true, bytes + 8 * operand);
                        break;
                }
            }
            if ((flags & IsChained) == 0)
            {
                break;
            }
            function = memory.Read<RuntimeFunction>(info + 4 + 2 * (ulong)(count + (count & 1)));
        }
        saved.Add(new(Registers.Return, bytes));
        long size = bytes + 8;
        return isInterrupt
            ? throw DecodeException.Damaged("the kernel made this frame")
            : new FrameRule(baseRegister, size - baseAt, [.. saved.Select(each => each with { Offset = each.Offset - size })]);
    }
}
