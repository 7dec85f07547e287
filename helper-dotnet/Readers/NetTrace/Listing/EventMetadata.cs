namespace Dotflame.Decoder.NetTrace.Listing;

/// <summary>What a self-describing event's metadata says after its name. A description that is not understood has no fields.</summary>
internal sealed record EventMetadata(Field[] Fields, int Opcode)
{
    private const int DeepestNesting = 16;
    private const int LongestName = 256;
    private const byte OpcodeTag = 1;
    private const byte FieldsTag = 2;

    private enum Form { Version3, Version5, Version6 }

    public static EventMetadata Read(ByteReader afterName, bool isVersion6)
    {
        try
        {
            return isVersion6 ? ReadVersion6(afterName) : ReadVersion3(afterName);
        }
        catch (DecodeException)
        {
            // The events can still be listed, with their bytes.
            return new EventMetadata([], 0);
        }
    }

    public static string Shorten(string name) => name.Length > LongestName ? name[..LongestName] + "…" : name;

    private static EventMetadata ReadVersion3(ByteReader reader)
    {
        reader.Skip(16); // keywords, version, level
        var metadata = new EventMetadata(reader.Remaining > 0 ? ReadFields(ref reader, Form.Version3, 0) : [], 0);
        while (reader.Remaining > sizeof(uint))
        {
            (uint size, byte kind) = (reader.U32(), reader.U8());
            var tag = new ByteReader(reader.Bytes(size));
            metadata = kind switch
            {
                OpcodeTag => metadata with { Opcode = tag.U8() },
                FieldsTag => metadata with { Fields = ReadFields(ref tag, Form.Version5, 0) },
                _ => metadata,
            };
        }
        return metadata;
    }

    private static EventMetadata ReadVersion6(ByteReader reader)
    {
        Field[] fields = ReadFields(ref reader, Form.Version6, 0);
        var options = new ByteReader(reader.Remaining > 0 ? reader.Bytes(reader.U16()) : []);
        while (options.Remaining > 0)
        {
            byte kind = options.U8();
            if (kind == OpcodeTag)
            {
                return new EventMetadata(fields, options.U8());
            }
            if (kind == 6)
            {
                options.Skip((long)options.VarInt()); // the key of a pair
            }
            options.Skip(kind switch
            {
                3 => 8, // keywords
                4 or 5 or 6 => (long)options.VarInt(), // message, description, value
                7 => 16, // provider
                8 or 9 => 1, // level, version
                _ => options.Remaining,
            });
        }
        return new EventMetadata(fields, 0);
    }

    private static Field[] ReadFields(ref ByteReader reader, Form form, int depth)
    {
        var fields = new List<Field>();
        for (uint left = form == Form.Version6 ? reader.U16() : reader.U32(); left > 0; left--)
        {
            if (form == Form.Version3)
            {
                FieldType type = ReadType(ref reader, form, depth);
                fields.Add(new Field(Shorten(reader.TerminatedUtf16()), type));
                continue;
            }
            // Only version 5 counts the size in the size.
            var field = new ByteReader(reader.Bytes(form == Form.Version6 ? reader.U16() : reader.U32() - 4L));
            string name = form == Form.Version6 ? field.Utf8(field.VarInt()) : field.TerminatedUtf16();
            fields.Add(new Field(Shorten(name), ReadType(ref field, form, depth)));
        }
        return [.. fields];
    }

    private static FieldType ReadType(ref ByteReader reader, Form form, int depth)
    {
        var code = (FieldCode)(form == Form.Version6 ? reader.U8() : reader.U32());
        FieldCode last = form switch { Form.Version3 => FieldCode.Text, Form.Version5 => FieldCode.Array, _ => FieldCode.Boolean8 };
        if (!Enum.IsDefined(code) || code > last || depth > DeepestNesting)
        {
            throw DecodeException.Damaged("a field has an unknown type");
        }
        return code switch
        {
            FieldCode.Object => new(code) { Fields = ReadFields(ref reader, form, depth + 1) },
            FieldCode.Array or FieldCode.RelLoc or FieldCode.DataLoc => new(code) { Element = ReadType(ref reader, form, depth + 1) },
            FieldCode.FixedArray => new(code) { Element = ReadType(ref reader, form, depth + 1), ElementCount = reader.U16() },
            _ => new(code),
        };
    }
}
