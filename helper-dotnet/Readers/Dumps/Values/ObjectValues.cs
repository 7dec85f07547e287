using System.Globalization;
using System.Text.Json.Nodes;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Dumps;

/// <summary>One object of a dump, with the values of its fields or of a page of its items.</summary>
internal sealed class ObjectValues(ClrRuntime runtime)
{
    private const int PageItems = 100, MostRows = 2000, MostDepth = 4, MostChars = 100_000, MostCharsInRow = 200;

    private readonly IDataReader memory = runtime.DataTarget.DataReader;
    private readonly JsonArray rows = [];

    public static string Hex(ulong address) => $"0x{address:x}";

    public JsonObject Read(ulong address, int offset)
    {
        ClrObject found = runtime.Heap.GetObject(address);
        if (!found.IsValid || found.IsFree || runtime.Heap.GetSegmentByAddress(address) is null)
        {
            throw new DecodeException($"No object is at {Hex(address)} in this dump.", "not-found");
        }
        ClrType type = found.Type!;
        int? length = type.IsArray || type.IsString ? memory.Read<int>(address + (ulong)memory.PointerSize) : null;
        if (type.IsArray)
        {
            for (int item = offset; item < Math.Min(length!.Value, (long)offset + PageItems); item++)
            {
                ClrElementType element = type.ComponentType?.ElementType ?? (type.ContainsPointers && type.ComponentSize == memory.PointerSize ? ClrElementType.Class : ClrElementType.Struct);
                Add($"[{item}]", type.ComponentType, element, type.GetArrayElementAddress(address, item), 0);
            }
        }
        else if (!type.IsString)
        {
            AddFields("", type, address + (ulong)memory.PointerSize, 0);
        }
        return new JsonObject
        {
            ["address"] = Hex(address),
            ["type"] = FieldNames.Of(type),
            ["bytes"] = found.Size,
            ["length"] = length,
            ["text"] = type.IsString ? found.AsString(MostChars) : null,
            ["fields"] = rows,
            ["nextOffset"] = type.IsArray && length - offset > PageItems ? offset + PageItems : null,
        };
    }

    private void AddFields(string prefix, ClrType type, ulong start, int depth)
    {
        foreach (ClrInstanceField field in type.Fields.TakeWhile(_ => rows.Count < MostRows))
        {
            Add(prefix + field.Name, field.Type, field.ElementType, start + (ulong)field.Offset, depth);
        }
    }

    private void Add(string name, ClrType? type, ClrElementType element, ulong at, int depth)
    {
        bool isStruct = element == ClrElementType.Struct;
        string? value = isStruct ? WellKnown(type?.Name, at) : Primitive(element, at);
        if (value is null && isStruct && depth < MostDepth && type is { Fields.Length: > 0 })
        {
            AddFields(name + ".", type, at, depth + 1);
            return;
        }
        ClrObject target = value is null && !isStruct ? runtime.Heap.GetObject(memory.ReadPointer(at)) : default;
        type = target.IsValid ? target.Type : type;
        rows.Add(new JsonObject
        {
            ["name"] = name,
            ["type"] = type is null ? "" : FieldNames.Of(type),
            ["value"] = value is not null ? NameInEnum(type, value) ?? value
                : isStruct ? "…"
                : target.IsNull ? "null"
                : !target.IsValid ? "not in the dump"
                : type!.IsString ? Quote(target)
                : target.IsArray ? $"{target.AsArray().Length:N0} items"
                : "",
            ["address"] = target.IsValid ? Hex(target) : null,
        });
    }

    public static string Quote(ClrObject text) => text.AsString(MostCharsInRow + 1) is { Length: > MostCharsInRow } start ? $"\"{start[..^1]}…" : $"\"{text.AsString()}\"";

    private static string? NameInEnum(ClrType? type, string number) =>
        type is { IsEnum: true } ? type.AsEnum().EnumerateValues().FirstOrDefault(each => Convert.ToString(each.Value, CultureInfo.InvariantCulture) == number).Name : null;

    /// <summary>Null for a reference.</summary>
    private string? Primitive(ClrElementType element, ulong at) => element switch
    {
        ClrElementType.Boolean => memory.Read<byte>(at) == 0 ? "false" : "true",
        ClrElementType.Char => $"'{memory.Read<char>(at)}'",
        ClrElementType.Int8 => $"{memory.Read<sbyte>(at)}",
        ClrElementType.UInt8 => $"{memory.Read<byte>(at)}",
        ClrElementType.Int16 => $"{memory.Read<short>(at)}",
        ClrElementType.UInt16 => $"{memory.Read<ushort>(at)}",
        ClrElementType.Int32 => $"{memory.Read<int>(at)}",
        ClrElementType.UInt32 => $"{memory.Read<uint>(at)}",
        ClrElementType.Int64 => $"{memory.Read<long>(at)}",
        ClrElementType.UInt64 => $"{memory.Read<ulong>(at)}",
        ClrElementType.Float => $"{memory.Read<float>(at)}",
        ClrElementType.Double => $"{memory.Read<double>(at)}",
        ClrElementType.NativeInt or ClrElementType.NativeUInt or ClrElementType.Pointer or ClrElementType.FunctionPointer => Hex(memory.ReadPointer(at)),
        _ => null,
    };

    /// <summary>Their fields would tell a reader nothing.</summary>
    private string? WellKnown(string? type, ulong at) => type switch
    {
        "System.Guid" => $"{memory.Read<Guid>(at)}",
        "System.TimeSpan" => $"{memory.Read<TimeSpan>(at)}",
        "System.Decimal" when memory.Read<decimal>(at) is { Scale: <= 28 } number => $"{number}",
        "System.DateTime" when memory.Read<DateTime>(at) is var time && time <= DateTime.MaxValue => $"{time:yyyy-MM-dd HH:mm:ss.FFFFFFF}{(time.Kind == DateTimeKind.Utc ? " UTC" : "")}",
        _ => null,
    };
}
