using System.Buffers.Binary;

namespace Dotflame.Decoder.Capture.Unwinding;

/// <summary>As much of an x64 instruction as it takes to follow the stack pointer. An opcode of two bytes keeps its 0x0F.</summary>
internal readonly record struct X64Instruction(int Length, int Opcode, int Rex, int Operands, int Displacement, int Immediate)
{
    public const int MostBytes = 15;

    /// <summary>Null for the encodings of AVX, which code for every x64 processor lacks.</summary>
    public static X64Instruction? At(ReadOnlySpan<byte> code)
    {
        int at = code.IndexOfAnyExcept((ReadOnlySpan<byte>)[0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65, 0x66, 0x67, 0xF0, 0xF2, 0xF3]);
        if (at < 0 || code.Length < at + MostBytes || code[at] is 0x62 or 0xC4 or 0xC5)
        {
            return null;
        }
        bool isShort = code[..at].Contains((byte)0x66);
        int rex = code[at] >> 4 == 4 ? code[at++] : 0;
        int opcode = code[at] == 0x0F ? code[at++] << 8 | code[at++] : code[at++];
        at += opcode is 0x0F38 or 0x0F3A ? 1 : 0;
        (int operands, int displacement) = (0, 0);
        if (HasOperands(opcode))
        {
            operands = code[at++];
            int start = operands < 0xC0 && (operands & 7) == 4 ? code[at++] : operands;
            displacement = Number(code, ref at, (operands >> 6) switch { 0 => (start & 7) == 5 ? 4 : 0, 1 => 1, 2 => 4, _ => 0 });
        }
        int word = isShort && (rex & 8) == 0 ? 2 : 4;
        int immediate = Number(code, ref at, opcode switch
        {
            < 0x40 => (opcode & 7) switch { 4 => 1, 5 => word, _ => 0 },
            0x6A or 0x6B or (>= 0x70 and <= 0x80) or 0x83 or 0xA8 or (>= 0xB0 and <= 0xB7) or 0xC0 or 0xC1 or 0xC6 or 0xCD or (>= 0xE0 and <= 0xE7) or 0xEB => 1,
            0x0F3A or (>= 0x0F70 and <= 0x0F73) or 0x0FA4 or 0x0FAC or 0x0FBA or 0x0FC2 or (>= 0x0FC4 and <= 0x0FC6) => 1,
            0x68 or 0x69 or 0x81 or 0xA9 or 0xC7 => word,
            0xE8 or 0xE9 or (>= 0x0F80 and <= 0x0F8F) => 4,
            >= 0xA0 and <= 0xA3 => 8,
            >= 0xB8 and <= 0xBF => (rex & 8) == 0 ? word : 8,
            0xF6 or 0xF7 when (operands & 0x30) == 0 => opcode == 0xF6 ? 1 : word,
            _ => 0,
        });
        return new(at, opcode, rex, operands, displacement, immediate);
    }

    private static bool HasOperands(int opcode) => opcode switch
    {
        < 0x40 => (opcode & 4) == 0,
        < 0x100 => opcode is 0x63 or 0x69 or 0x6B or (>= 0x80 and <= 0x8F) or 0xC0 or 0xC1 or 0xC6 or 0xC7 or (>= 0xD0 and <= 0xDF) or 0xF6 or 0xF7 or 0xFE or 0xFF,
        _ => opcode is not (0x0F05 or 0x0F0B or 0x0F31 or (>= 0x0F80 and <= 0x0F8F) or 0x0FA2 or (>= 0x0FC8 and <= 0x0FCF)),
    };

    private static int Number(ReadOnlySpan<byte> code, ref int at, int bytes)
    {
        int value = bytes == 1 ? (sbyte)code[at] : bytes == 4 ? BinaryPrimitives.ReadInt32LittleEndian(code[at..]) : 0;
        at += bytes;
        return value;
    }
}
