using System.Runtime.InteropServices;
using System.Text;

namespace Dotflame.Decoder.NetTrace.Listing;

/// <summary>Where writers depart from what their metadata says.</summary>
[Flags]
internal enum Dialect
{
    None = 0,

    /// <summary>EventSource.Write gives a Boolean one byte.</summary>
    NarrowBooleans = 1,

    /// <summary>WriteEvent counts the bytes of an array in 32 bits.</summary>
    WideCounts = 2,

    /// <summary>Version 6 specifies a SYSTEMTIME, where EventSource writes a FILETIME.</summary>
    SystemTimes = 4,

    /// <summary>The Universal providers give the type of one UTF-8 unit to a whole counted string.</summary>
    CountedUtf8 = 8,
}

/// <summary>Reads a payload into named values, and notes where its texts lie. It throws nothing, since a misfit can be as common as its event.</summary>
internal ref struct PayloadReader(ReadOnlySpan<byte> payload, int pointerBytes, Dialect dialect, List<FieldValue> values, List<(string Name, Range Bytes)>? texts = null)
{
    private static readonly byte[] Zeros = new byte[16];
    private readonly ReadOnlySpan<byte> payload = payload;
    private int position;
    private int locatedEnd;
    private long latestLength;
    private bool hasFailed;

    /// <summary>Empty objects take no bytes, and located arrays may overlap, so the bytes alone would not bound the work.</summary>
    private long stepsLeft = 1024 + 4L * payload.Length;

    /// <summary>Returns the number of bytes that the fields cover, or -1 if they do not fit.</summary>
    public int Read(Field[] fields)
    {
        ReadFields(fields, "");
        return hasFailed ? -1 : Math.Max(position, locatedEnd);
    }

    private void ReadFields(Field[] fields, string owner)
    {
        foreach ((string name, FieldType type) in fields)
        {
            if (hasFailed || (type.Code == FieldCode.VersionEnd && position == payload.Length))
            {
                return;
            }
            if (type.Code != FieldCode.VersionEnd)
            {
                ReadField(type, Join(owner, name));
            }
        }
    }

    private static string Join(string owner, string name) =>
        owner.Length == 0 || name.Length == 0 ? owner + name : EventMetadata.Shorten($"{owner}.{name}");

    private void ReadField(FieldType type, string name)
    {
        hasFailed |= --stepsLeft < 0;
        switch (type.Code)
        {
            case FieldCode.Object:
                ReadFields(type.Fields, name);
                break;
            case FieldCode.Array:
                ReadArray(type.Element!, name, (long)Number(dialect.HasFlag(Dialect.WideCounts) ? 4 : 2), end: -1);
                break;
            case FieldCode.FixedArray or FieldCode.SizedArray:
                ReadArray(type.Element!, name, type.Code == FieldCode.FixedArray ? type.ElementCount : latestLength, end: -1);
                break;
            case FieldCode.RelLoc or FieldCode.DataLoc:
                ReadLocated(type, name);
                break;
            default:
                values.Add(new(name, Scalar(type, name)));
                break;
        }
    }

    private void ReadLocated(FieldType type, string name)
    {
        (int offset, int size) = ((int)Number(2), (int)Number(2));
        int next = position;
        int end = offset + size + (type.Code == FieldCode.RelLoc ? next : 0);
        hasFailed |= end > payload.Length;
        if (!hasFailed)
        {
            position = end - size;
            ReadArray(type.Element!, name, count: -1, end);
            hasFailed |= position != end;
            (position, locatedEnd) = (next, Math.Max(locatedEnd, end));
        }
    }

    /// <summary>The array has a count or an end, and the other is -1.</summary>
    private void ReadArray(FieldType element, string name, long count, int end)
    {
        if (element.Code is FieldCode.Byte or FieldCode.Utf8Unit or FieldCode.Utf16Unit)
        {
            ReadOnlySpan<byte> bytes = Take(end >= 0 ? end - position : element.Code == FieldCode.Utf16Unit ? 2 * count : count);
            hasFailed |= (stepsLeft -= bytes.Length) < 0;
            Encoding encoding = element.Code == FieldCode.Utf8Unit ? Encoding.UTF8 : Encoding.Unicode;
            values.Add(new(name, element.Code == FieldCode.Byte ? PayloadText.Hex(bytes) : encoding.GetString(bytes).TrimEnd('\0')));
            return;
        }
        bool isNested = element.Code == FieldCode.Object || element.Element is not null;
        var scalars = new List<string>();
        int index = 0;
        for (; (index < count || position < end) && !(hasFailed |= --stepsLeft < 0); index++)
        {
            if (element.Fields is [{ Name: "Key", Type.Code: FieldCode.Text }, { Name: "Value" } value])
            {
                ReadField(value.Type, Join(name, TerminatedText(null)));
            }
            else if (isNested)
            {
                ReadField(element, $"{name}[{index}]");
            }
            else
            {
                scalars.Add(Scalar(element, name));
            }
        }
        if (!isNested || index == 0)
        {
            values.Add(new(name, $"[{string.Join(", ", scalars)}]"));
        }
    }

    private string Scalar(FieldType type, string name) => type.Code switch
    {
        FieldCode.Text => TerminatedText(name),
        FieldCode.Boolean32 or FieldCode.Boolean8 =>
            Number(type.Code == FieldCode.Boolean8 || dialect.HasFlag(Dialect.NarrowBooleans) ? 1 : 4) != 0 ? "true" : "false",
        FieldCode.Utf16Unit => Encoding.Unicode.GetString(Take(2)),
        FieldCode.Utf8Unit => Encoding.UTF8.GetString(Take(dialect.HasFlag(Dialect.CountedUtf8) ? (long)Number(2) : 1)),
        FieldCode.SByte => ((sbyte)Number(1)).ToString(),
        FieldCode.Int16 => ((short)Number(2)).ToString(),
        FieldCode.Int32 => ((int)Number(4)).ToString(),
        FieldCode.Int64 => ((long)Number(8)).ToString(),
        FieldCode.Byte => Unsigned(type, 1),
        FieldCode.UInt16 => Unsigned(type, 2),
        FieldCode.UInt32 => Unsigned(type, 4),
        FieldCode.UInt64 => Unsigned(type, 8),
        FieldCode.Pointer => Unsigned(type, pointerBytes),
        FieldCode.VarUInt => VarInt().ToString(),
        FieldCode.VarInt => FromZigZag(VarInt()).ToString(),
        FieldCode.Single => BitConverter.UInt32BitsToSingle((uint)Number(4)).ToString(),
        // EventSource writes a decimal as a double.
        FieldCode.Double or FieldCode.Decimal => BitConverter.UInt64BitsToDouble(Number(8)).ToString(),
        FieldCode.Guid => new Guid(Take(16) is { Length: 16 } bytes ? bytes : Zeros).ToString(),
        _ => dialect.HasFlag(Dialect.SystemTimes) ? SystemTime() : FileTime(),
    };

    public static long FromZigZag(ulong value) => (long)(value >> 1) ^ -(long)(value & 1);

    private string Unsigned(FieldType type, int width)
    {
        ulong value = Number(width);
        latestLength = type.IsLength ? (long)value : latestLength;
        return value < (ulong)type.ValueNames.Length ? type.ValueNames[value] : type.IsHex ? $"0x{value:x}" : value.ToString();
    }

    private string FileTime()
    {
        ulong ticks = Number(8);
        return ticks <= (ulong)DateTime.MaxValue.ToFileTimeUtc() ? DateTime.FromFileTimeUtc((long)ticks).ToString("O") : $"0x{ticks:x}";
    }

    private string SystemTime()
    {
        (ulong year, ulong month, _, ulong day) = (Number(2), Number(2), Number(2), Number(2));
        return $"{year:D4}-{month:D2}-{day:D2}T{Number(2):D2}:{Number(2):D2}:{Number(2):D2}.{Number(2):D3}";
    }

    private string TerminatedText(string? name)
    {
        int chars = MemoryMarshal.Cast<byte, char>(payload[position..]).IndexOf('\0');
        if (name is not null && chars > 0)
        {
            texts?.Add((name, position..(position + 2 * chars)));
        }
        string text = Encoding.Unicode.GetString(Take(2L * chars));
        Take(2);
        return text;
    }

    private ulong VarInt()
    {
        ulong value = 0;
        for (int shift = 0; shift < 64; shift += 7)
        {
            ulong next = Number(1);
            value |= (next & 0x7F) << shift;
            if (next < 0x80)
            {
                return value;
            }
        }
        hasFailed = true;
        return 0;
    }

    private ulong Number(int width)
    {
        ReadOnlySpan<byte> bytes = Take(width);
        return new ByteReader(bytes).Unsigned(bytes.Length);
    }

    /// <summary>Empty once anything has failed.</summary>
    private ReadOnlySpan<byte> Take(long count)
    {
        if (hasFailed |= count < 0 || count > payload.Length - position)
        {
            return [];
        }
        position += (int)count;
        return payload.Slice(position - (int)count, (int)count);
    }
}
