using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Dotflame.Decoder.Capture.Unwinding;

/// <summary>A thread's general registers by their DWARF numbers. One that is not known is 0.</summary>
[InlineArray(Count)]
internal struct Registers
{
    public const int Count = 33;
    public static readonly bool IsArm = RuntimeInformation.ProcessArchitecture == Architecture.Arm64;
    public static readonly int Fp = IsArm ? 29 : 6;
    public static readonly int Sp = IsArm ? 31 : 7;
    public static readonly int Pc = IsArm ? 32 : 16;

    /// <summary>Where a rule leaves the return address. On Arm that is the link register.</summary>
    public static readonly int Return = IsArm ? 30 : 16;

    private ulong first;

    /// <summary>The DWARF numbers of the x64 registers, in the order of the instruction set.</summary>
    public static ReadOnlySpan<byte> OfEncoding => [0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15];

    /// <summary><paramref name="numbers"/> has the DWARF number of each word, or one past all registers.</summary>
    public static Registers From(ReadOnlySpan<ulong> words, ReadOnlySpan<byte> numbers)
    {
        Registers registers = default;
        if (IsArm)
        {
            words[..Count].CopyTo(registers);
            return registers;
        }
        for (int word = 0; word < numbers.Length; word++)
        {
            if (numbers[word] < Count)
            {
                registers[numbers[word]] = words[word];
            }
        }
        return registers;
    }
}
