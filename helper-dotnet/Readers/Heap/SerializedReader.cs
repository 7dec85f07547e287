using Dotflame.Decoder.NetTrace.Containers;

namespace Dotflame.Decoder.Heap;

/// <summary>Reads the values of a FastSerialization stream in turn.</summary>
internal sealed class SerializedReader(InputFile file)
{
    private readonly FileWindow window = new(file);

    public long Position { get; set; }

    public byte U8() => Take(1)[0];

    public int I32() => BitConverter.ToInt32(Take(4));

    public long I64() => BitConverter.ToInt64(Take(8));

    public float F32() => BitConverter.ToSingle(Take(4));

    public bool Accept(byte tag)
    {
        bool isNext = U8() == tag;
        Position -= isNext ? 0 : 1;
        return isNext;
    }

    public void Expect(byte tag)
    {
        if (!Accept(tag))
        {
            throw DecodeException.Damaged($"the field at byte {Position:N0} is malformed");
        }
    }

    /// <summary>A count of items of at least <paramref name="itemBytes"/> each, which must fit in the rest of the file.</summary>
    public int Count(int itemBytes)
    {
        int count = I32();
        return count < 0 ? throw DecodeException.Damaged("a count is negative")
            : (long)count * itemBytes > file.Length - Position ? throw file.Truncated()
            : count;
    }

    /// <summary>Each UTF-16 unit is encoded by itself, so a surrogate pair is not UTF-8.</summary>
    public string? Text()
    {
        if (I32() < 0)
        {
            return null;
        }
        Position -= 4;
        var units = new char[Count(itemBytes: 1)];
        for (int index = 0; index < units.Length; index++)
        {
            int first = U8();
            units[index] = (char)(first < 0x80 ? first
                : first < 0xE0 ? (first & 0x1F) << 6 | U8() & 0x3F
                : (first & 0xF) << 12 | (U8() & 0x3F) << 6 | U8() & 0x3F);
        }
        // A lone surrogate could not be written as JSON.
        return System.Text.Encoding.UTF8.GetString(System.Text.Encoding.UTF8.GetBytes(units));
    }

    /// <summary>The start of an object. Null if its type is a reference to one that was described before.</summary>
    public (string? Name, int Version, int LeastReaderVersion)? BeginObject()
    {
        Expect(GcDumpFormat.BeginTag);
        if (Accept(GcDumpFormat.ReferenceTag))
        {
            I32();
            return null;
        }
        Expect(GcDumpFormat.BeginTag);
        Expect(GcDumpFormat.NullTag);
        (int version, int leastReaderVersion, string? name) = (I32(), I32(), Text());
        Expect(GcDumpFormat.EndTag);
        return (name, version, leastReaderVersion);
    }

    private ReadOnlySpan<byte> Take(int length)
    {
        if (Position + length > file.Length)
        {
            throw file.Truncated();
        }
        Position += length;
        return window.Peek(Position - length, length);
    }
}
