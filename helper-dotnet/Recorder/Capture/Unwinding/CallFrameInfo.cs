namespace Dotflame.Decoder.Capture.Unwinding;

/// <summary>Runs one function's entry of `.eh_frame`, as DWARF and the Linux Standard Base define it, up to an instruction.</summary>
internal sealed class CallFrameInfo
{
    private sealed record Row(int BaseRegister, long BaseOffset, byte[]? BaseExpression, bool IsOutermost, Dictionary<int, SavedRegister> Saved);

    private const byte RelativeToItself = 0x10;
    private readonly Stack<Row> remembered = [];
    private Row row = new(0, 0, null, false, []);
    private Dictionary<int, SavedRegister> initial = [];
    private ulong codeAlignment;
    private long dataAlignment;
    private byte addressEncoding;
    private bool hasAugmentationData;
    private bool isSignalFrame;

    /// <summary>Null if the entry does not cover the address.</summary>
    public static (FrameRule Rule, ulong FunctionStart)? Read(AddressSpace memory, ulong entry, ulong address)
    {
        byte[] BodyAt(ulong start) => memory.Bytes(start + 4, memory.Read<uint>(start));
        var reader = new ByteReader(BodyAt(entry));
        var info = new CallFrameInfo();
        info.ReadCommonEntry(new ByteReader(BodyAt(entry + 4 - reader.U32())));
        ulong start = ReadEncoded(ref reader, info.addressEncoding) + ((info.addressEncoding & 0x70) == RelativeToItself ? entry + 8 : 0);
        ulong size = ReadEncoded(ref reader, info.addressEncoding);
        if (address - start >= size)
        {
            return null;
        }
        reader.Skip(info.hasAugmentationData ? (long)reader.VarInt() : 0);
        info.Run(reader, address - start);
        Row row = info.row;
        return row.BaseRegister >= Registers.Count ? null : (new FrameRule(row.BaseRegister, row.BaseOffset, [.. row.Saved.Values])
        {
            BaseExpression = row.BaseExpression,
            IsOutermost = row.IsOutermost,
            IsSignalFrame = info.isSignalFrame,
        }, start);
    }

    private static ulong ReadEncoded(ref ByteReader reader, byte encoding) => (encoding & 0xF) switch
    {
        0x1 => reader.VarInt(),
        0x2 => reader.U16(),
        0x3 => reader.U32(),
        0x9 => (ulong)reader.SignedVarInt(),
        0xA => (ulong)(short)reader.U16(),
        0xB => (ulong)(int)reader.U32(),
        _ => reader.U64(),
    };

    private void ReadCommonEntry(ByteReader reader)
    {
        reader.Skip(5); // id and version
        var augmentation = new List<char>();
        while (reader.U8() is not 0 and byte letter)
        {
            augmentation.Add((char)letter);
        }
        (codeAlignment, dataAlignment, _) = (reader.VarInt(), reader.SignedVarInt(), reader.U8());
        (hasAugmentationData, isSignalFrame) = (augmentation is ['z', ..], augmentation.Contains('S'));
        var data = new ByteReader(hasAugmentationData ? reader.Bytes((long)reader.VarInt()) : []);
        foreach (char letter in augmentation.Where(letter => letter is 'R' or 'L' or 'P'))
        {
            byte encoding = data.U8();
            addressEncoding = letter == 'R' ? encoding : addressEncoding;
            _ = letter == 'P' ? ReadEncoded(ref data, encoding) : 0;
        }
        Run(reader, ulong.MaxValue);
        initial = new(row.Saved);
    }

    private void Run(ByteReader reader, ulong offset)
    {
        for (ulong location = 0; reader.Remaining > 0 && location <= offset;)
        {
            switch (reader.U8())
            {
                case >= 0x40 and < 0x80 and byte step: // advance_loc
                    location += (step & 0x3Fu) * codeAlignment;
                    break;
                case (0x02 or 0x03 or 0x04) and byte width: // advance_loc1, 2 and 4
                    location += reader.Unsigned(1 << (width - 2)) * codeAlignment;
                    break;
                case >= 0x80 and < 0xC0 and byte register: // offset
                    Save(new(register & 0x3F, (long)reader.VarInt() * dataAlignment));
                    break;
                case 0x05: // offset_extended
                    Save(new((int)reader.VarInt(), (long)reader.VarInt() * dataAlignment));
                    break;
                case 0x11: // offset_extended_sf
                    Save(new((int)reader.VarInt(), reader.SignedVarInt() * dataAlignment));
                    break;
                case 0x09: // register
                    Save(new((int)reader.VarInt(), 0, InRegister: (int)reader.VarInt()));
                    break;
                case 0x10: // expression
                    Save(new((int)reader.VarInt(), 0, reader.Bytes((long)reader.VarInt()).ToArray()));
                    break;
                case >= 0xC0 and byte register: // restore
                    Restore(register & 0x3F);
                    break;
                case 0x06: // restore_extended
                    Restore((int)reader.VarInt());
                    break;
                case 0x07: // undefined
                    row = reader.VarInt() == (ulong)Registers.Return ? row with { IsOutermost = true } : row;
                    break;
                case 0x08: // same_value
                    row.Saved.Remove((int)reader.VarInt());
                    break;
                case 0x0A: // remember_state
                    remembered.Push(row with { Saved = new(row.Saved) });
                    break;
                case 0x0B when remembered.Count > 0: // restore_state
                    row = remembered.Pop();
                    break;
                case 0x0C: // def_cfa
                    row = row with { BaseRegister = (ushort)reader.VarInt(), BaseOffset = (long)reader.VarInt(), BaseExpression = null };
                    break;
                case 0x12: // def_cfa_sf
                    row = row with { BaseRegister = (ushort)reader.VarInt(), BaseOffset = reader.SignedVarInt() * dataAlignment, BaseExpression = null };
                    break;
                case 0x0D: // def_cfa_register
                    row = row with { BaseRegister = (ushort)reader.VarInt(), BaseExpression = null };
                    break;
                case 0x0E: // def_cfa_offset
                    row = row with { BaseOffset = (long)reader.VarInt() };
                    break;
                case 0x13: // def_cfa_offset_sf
                    row = row with { BaseOffset = reader.SignedVarInt() * dataAlignment };
                    break;
                case 0x0F: // def_cfa_expression
                    row = row with { BaseExpression = reader.Bytes((long)reader.VarInt()).ToArray() };
                    break;
                case 0x2E: // GNU_args_size
                    reader.VarInt();
                    break;
                case 0x00 or 0x2D: // nop, and Arm's negate_ra_state
                    break;
                default:
                    throw DecodeException.Damaged("an instruction of a frame is not known");
            }
        }
    }

    private void Save(SavedRegister saved)
    {
        // Vector registers never lead to a frame.
        if (saved.Number is >= 0 and < Registers.Count && saved.InRegister < Registers.Count)
        {
            row.Saved[saved.Number] = saved;
        }
    }

    private void Restore(int register)
    {
        row.Saved.Remove(register);
        if (initial.TryGetValue(register, out SavedRegister saved))
        {
            row.Saved[register] = saved;
        }
    }
}
