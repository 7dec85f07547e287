using System.Reflection.Metadata;
using System.Text;

namespace Dotflame.Decoder.Dtp;

internal sealed record FormattedSignature(string ReturnType, string Arguments, int GenericArity);

/// <summary>
/// Formats a method signature as the runtime does in its events, so that names match across formats.
/// SignatureDecoder recurses, so a damaged blob could overflow the stack; this class uses an explicit stack of steps.
/// </summary>
internal sealed class SignatureFormatter(MetadataReader reader)
{
    private enum StepKind { Text, Types, ArrayShape }

    private readonly record struct Step(StepKind Kind, string Text = "", int Count = 0);

    private const int MaxArrayRank = 32;
    private static readonly Step OneType = new(StepKind.Types, Count: 1);
    private readonly Stack<Step> steps = new();
    private readonly StringBuilder text = new();
    private readonly Dictionary<BlobHandle, FormattedSignature> formatted = [];
    private BlobReader blob;

    /// <summary>Methods with equal signatures share one blob, so each is formatted once.</summary>
    public FormattedSignature Format(BlobHandle signature)
    {
        if (!formatted.TryGetValue(signature, out FormattedSignature? result))
        {
            blob = reader.GetBlobReader(signature);
            int argumentCount = ReadMethodHead(out int genericArity);
            formatted[signature] = result = new FormattedSignature(FormatTypes(1), $"({FormatTypes(argumentCount)})", genericArity);
        }
        return result;
    }

    public static string Qualified(MetadataReader reader, StringHandle space, string name) =>
        reader.GetString(space) is { Length: > 0 } prefix ? $"{prefix}.{name}" : name;

    private int ReadMethodHead(out int genericArity)
    {
        genericArity = blob.ReadSignatureHeader().IsGeneric ? blob.ReadCompressedInteger() : 0;
        return blob.ReadCompressedInteger();
    }

    private string FormatTypes(int count)
    {
        text.Clear();
        steps.Clear();
        steps.Push(new Step(StepKind.Types, Count: count));
        while (steps.TryPop(out Step step))
        {
            Limits.Check(Math.Max(text.Length, steps.Count), Limits.NameChars, "characters in a name");
            text.Append(step.Kind == StepKind.ArrayShape ? ReadArrayShape() : step.Text);
            if (step.Count > 1)
            {
                steps.Push(new Step(StepKind.Types, ",", step.Count - 1));
            }
            if (step.Count > 0)
            {
                text.Append(BeginType());
            }
        }
        return text.ToString();
    }

    /// <summary>Returns the start of the next type's text, and pushes steps for the rest.</summary>
    private string BeginType()
    {
        var code = (SignatureTypeCode)blob.ReadByte();
        switch (code)
        {
            case (SignatureTypeCode)SignatureTypeKind.Class or (SignatureTypeCode)SignatureTypeKind.ValueType:
                return ReadNamedType(code);
            case SignatureTypeCode.GenericTypeParameter:
                return $"!{blob.ReadCompressedInteger()}";
            case SignatureTypeCode.GenericMethodParameter:
                return $"!!{blob.ReadCompressedInteger()}";
            case SignatureTypeCode.SZArray:
                return TypeThen(new Step(StepKind.Text, "[]"));
            case SignatureTypeCode.Array:
                return TypeThen(new Step(StepKind.ArrayShape));
            case SignatureTypeCode.Pointer:
                return TypeThen(new Step(StepKind.Text, "*"));
            case SignatureTypeCode.ByReference:
                return TypeThen(new Step(StepKind.Text, "&"));
            case SignatureTypeCode.RequiredModifier or SignatureTypeCode.OptionalModifier:
                steps.Push(OneType);
                return $"{(code == SignatureTypeCode.RequiredModifier ? "required" : "optional")}_modifier {ReadTypeName()} ";
            case SignatureTypeCode.GenericTypeInstance:
                string generic = ReadNamedType((SignatureTypeCode)blob.ReadByte());
                PushList("<", blob.ReadCompressedInteger(), ">");
                return generic;
            case SignatureTypeCode.FunctionPointer:
                PushList("(", ReadMethodHead(out _), ")");
                steps.Push(OneType);
                return "fnptr ";
            default:
                return Primitive(code);
        }
    }

    private string TypeThen(Step after)
    {
        steps.Push(after);
        steps.Push(OneType);
        return "";
    }

    private void PushList(string open, int count, string close)
    {
        steps.Push(new Step(StepKind.Text, close));
        steps.Push(new Step(StepKind.Types, open, count));
    }

    private string ReadNamedType(SignatureTypeCode code) =>
        (code == (SignatureTypeCode)SignatureTypeKind.ValueType ? "value class " : "class ") + ReadTypeName();

    /// <summary>In a signature the runtime gives a nested type its own name only, without the outer type.</summary>
    private string ReadTypeName()
    {
        EntityHandle handle = blob.ReadTypeHandle();
        if (handle.Kind == HandleKind.TypeDefinition)
        {
            TypeDefinition definition = reader.GetTypeDefinition((TypeDefinitionHandle)handle);
            return Qualified(reader, definition.Namespace, reader.GetString(definition.Name));
        }
        if (handle.Kind == HandleKind.TypeReference)
        {
            TypeReference reference = reader.GetTypeReference((TypeReferenceHandle)handle);
            return Qualified(reader, reference.Namespace, reader.GetString(reference.Name));
        }
        return handle.IsNil ? throw new BadImageFormatException() : "?";
    }

    private string ReadArrayShape()
    {
        int rank = blob.ReadCompressedInteger();
        if (rank is 0 or > MaxArrayRank)
        {
            throw new BadImageFormatException();
        }
        for (int list = 0; list < 2; list++) // sizes, then lower bounds
        {
            for (int left = blob.ReadCompressedInteger(); left > 0; left--)
            {
                blob.ReadCompressedInteger();
            }
        }
        return $"[{new string(',', rank - 1)}]";
    }

    private static string Primitive(SignatureTypeCode code) => code switch
    {
        SignatureTypeCode.Void => "void",
        SignatureTypeCode.Boolean => "bool",
        SignatureTypeCode.Char => "wchar",
        SignatureTypeCode.SByte => "int8",
        SignatureTypeCode.Byte => "unsigned int8",
        SignatureTypeCode.Int16 => "int16",
        SignatureTypeCode.UInt16 => "unsigned int16",
        SignatureTypeCode.Int32 => "int32",
        SignatureTypeCode.UInt32 => "unsigned int32",
        SignatureTypeCode.Int64 => "int64",
        SignatureTypeCode.UInt64 => "unsigned int64",
        SignatureTypeCode.Single => "float32",
        SignatureTypeCode.Double => "float64",
        SignatureTypeCode.IntPtr => "int",
        SignatureTypeCode.UIntPtr => "unsigned int",
        SignatureTypeCode.String => "class System.String",
        SignatureTypeCode.Object => "class System.Object",
        SignatureTypeCode.TypedReference => "refany",
        _ => throw new BadImageFormatException(),
    };
}
