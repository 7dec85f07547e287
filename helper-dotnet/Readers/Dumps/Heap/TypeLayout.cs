using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Dumps;

/// <summary>How large the objects of a type are, and where their references lie.</summary>
internal sealed class TypeLayout
{
    private const int MostFixedBytes = 1 << 27;

    public TypeLayout(ClrType type, int number)
    {
        (Type, Number, IsFree, ItemBytes) = (type, number, type.IsFree, (uint)type.ComponentSize);
        // ClrMD leaves a string's terminator out of its fixed size.
        BaseBytes = (uint)type.StaticSize + (type.IsString ? ItemBytes : 0);
        if (type.ContainsPointers && !type.GCDesc.IsEmpty && (ulong)BaseBytes + ItemBytes < MostFixedBytes)
        {
            // An object with one item, none of whose references is null.
            byte[] full = new byte[BaseBytes + ItemBytes];
            Array.Fill(full, (byte)1);
            Offsets = [.. type.GCDesc.WalkObject(full, full.Length).Select(reference => (uint)reference.Offset).Order()];
        }
    }

    public ClrType Type { get; }
    public int Number { get; }
    public bool IsFree { get; }
    public uint BaseBytes { get; }

    /// <summary>0 unless it is an array or a string.</summary>
    public uint ItemBytes { get; }

    /// <summary>From the object's address. For an array, those of its first item.</summary>
    public uint[] Offsets { get; } = [];
}
