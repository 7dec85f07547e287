using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Dotflame.Fixtures;

/// <summary>Encodes types written in the runtime's IL spelling as an ECMA-335 signature.</summary>
internal sealed class SignatureText(Func<string, EntityHandle> reference)
{
    private static readonly Dictionary<string, SignatureTypeCode> Primitives = new()
    {
        ["void"] = SignatureTypeCode.Void,
        ["bool"] = SignatureTypeCode.Boolean,
        ["wchar"] = SignatureTypeCode.Char,
        ["int8"] = SignatureTypeCode.SByte,
        ["unsigned int8"] = SignatureTypeCode.Byte,
        ["int16"] = SignatureTypeCode.Int16,
        ["unsigned int16"] = SignatureTypeCode.UInt16,
        ["int32"] = SignatureTypeCode.Int32,
        ["unsigned int32"] = SignatureTypeCode.UInt32,
        ["int64"] = SignatureTypeCode.Int64,
        ["unsigned int64"] = SignatureTypeCode.UInt64,
        ["float32"] = SignatureTypeCode.Single,
        ["float64"] = SignatureTypeCode.Double,
        ["int"] = SignatureTypeCode.IntPtr,
        ["unsigned int"] = SignatureTypeCode.UIntPtr,
        ["class System.String"] = SignatureTypeCode.String,
        ["class System.Object"] = SignatureTypeCode.Object,
    };

    private readonly BlobBuilder blob = new();

    public static byte[] Encode(MethodFrame method, Func<string, EntityHandle> reference)
    {
        var encoder = new SignatureText(reference);
        List<string> arguments = SplitList(method.Arguments);
        new BlobEncoder(encoder.blob).MethodSignature(genericParameterCount: method.GenericArity).Parameters(arguments.Count, out _, out _);
        encoder.WriteType(method.ReturnType);
        arguments.ForEach(encoder.WriteType);
        return encoder.blob.ToArray();
    }

    private static List<string> SplitList(string text)
    {
        var items = new List<string>();
        for (int i = 0, start = 0, nesting = 0; i < text.Length; i++)
        {
            nesting += text[i] is '<' or '[' ? 1 : text[i] is '>' or ']' ? -1 : 0;
            if (i == text.Length - 1 || (nesting == 0 && text[i + 1] == ','))
            {
                items.Add(text[start..(i + 1)].Trim());
                start = i + 2;
            }
        }
        return items;
    }

    private void WriteType(string spelled)
    {
        ReadOnlySpan<char> rest = spelled;
        while (rest is [.., '&' or '*'] or [.., '[', ']'])
        {
            Write(rest[^1] switch { '&' => SignatureTypeCode.ByReference, '*' => SignatureTypeCode.Pointer, _ => SignatureTypeCode.SZArray });
            rest = rest[..^(rest[^1] == ']' ? 2 : 1)];
        }
        string text = rest.ToString();
        if (Primitives.TryGetValue(text, out SignatureTypeCode primitive))
        {
            Write(primitive);
        }
        else if (text.EndsWith(",]"))
        {
            int open = text.LastIndexOf('[');
            Write(SignatureTypeCode.Array);
            WriteType(text[..open]);
            new ArrayShapeEncoder(blob).Shape(rank: text.Length - open - 1, [], []);
        }
        else if (text.StartsWith('!'))
        {
            Write(text.StartsWith("!!") ? SignatureTypeCode.GenericMethodParameter : SignatureTypeCode.GenericTypeParameter);
            blob.WriteCompressedInteger(int.Parse(text.TrimStart('!')));
        }
        else if (text.EndsWith('>'))
        {
            int open = text.IndexOf('<');
            List<string> arguments = SplitList(text[(open + 1)..^1]);
            Write(SignatureTypeCode.GenericTypeInstance);
            WriteType(text[..open]);
            blob.WriteCompressedInteger(arguments.Count);
            arguments.ForEach(WriteType);
        }
        else if (text.Split(' ') is ["class", _] or ["value", "class", _])
        {
            new SignatureTypeEncoder(blob).Type(reference(text.Split(' ')[^1]), isValueType: text.StartsWith('v'));
        }
        else
        {
            throw new FormatException($"Not a type in IL spelling (int32, class System.String, ...): {text}");
        }
    }

    private void Write(SignatureTypeCode code) => blob.WriteByte((byte)code);
}
