namespace Dotflame.Decoder.NetTrace.Events;

/// <summary>The fields of a self-describing event, with nested objects flattened. Only numbers and strings are understood.</summary>
internal sealed class PayloadLayout
{
    private enum FieldType : uint { Object = 1, Boolean = 3, Int32 = 9, UInt32, Int64, UInt64, Single, Double, Text = 18 }

    private const int DeepestNesting = 8;
    private readonly List<(string Name, FieldType Type)> fields = [];

    /// <summary>Versions 3 to 5, from the metadata that follows the event's name.</summary>
    public static PayloadLayout? FromVersion3(ByteReader reader)
    {
        reader.Skip(16); // keywords, version, level
        var layout = new PayloadLayout();
        return reader.Remaining > 0 && layout.TryAddVersion3(ref reader, 0) ? layout : null;
    }

    public static PayloadLayout? FromVersion6(ByteReader reader)
    {
        var layout = new PayloadLayout();
        return layout.TryAddVersion6(ref reader, 0) ? layout : null;
    }

    /// <summary>Each value is a string or a double.</summary>
    public Dictionary<string, object> Read(ReadOnlySpan<byte> payload)
    {
        var reader = new ByteReader(payload);
        var values = new Dictionary<string, object>();
        foreach ((string name, FieldType type) in fields)
        {
            values[name] = type == FieldType.Text ? reader.TerminatedUtf16() : ReadNumber(ref reader, type);
        }
        return values;
    }

    private static double ReadNumber(ref ByteReader reader, FieldType type) => type switch
    {
        FieldType.Double => BitConverter.UInt64BitsToDouble(reader.U64()),
        FieldType.Single => BitConverter.UInt32BitsToSingle(reader.U32()),
        FieldType.UInt64 => reader.U64(),
        FieldType.Int64 => (long)reader.U64(),
        FieldType.Int32 => (int)reader.U32(),
        _ => reader.U32(),
    };

    private bool TryAddVersion3(ref ByteReader reader, int depth)
    {
        for (uint left = reader.U32(); left > 0; left--)
        {
            var type = (FieldType)reader.U32();
            if (!Enum.IsDefined(type) || (type == FieldType.Object && (depth == DeepestNesting || !TryAddVersion3(ref reader, depth + 1))))
            {
                return false;
            }
            Add(reader.TerminatedUtf16(), type);
        }
        return true;
    }

    private bool TryAddVersion6(ref ByteReader reader, int depth)
    {
        for (int left = reader.U16(); left > 0; left--)
        {
            var field = new ByteReader(reader.Bytes(reader.U16()));
            string name = field.Utf8(field.VarInt());
            var type = (FieldType)field.U8();
            if (!Enum.IsDefined(type) || (type == FieldType.Object && (depth == DeepestNesting || !TryAddVersion6(ref field, depth + 1))))
            {
                return false;
            }
            Add(name, type);
        }
        return true;
    }

    private void Add(string name, FieldType type)
    {
        if (type != FieldType.Object)
        {
            fields.Add((name, type));
        }
    }
}
