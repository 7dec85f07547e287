using Dotflame.Decoder.Heap;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Dumps;

/// <summary>Names the references of a heap by their fields, and numbers those names from 1. Collections and arrays are what they are, and get none.</summary>
internal sealed class FieldNames(ClrRuntime runtime, CodePlaces places)
{
    private readonly Dictionary<HeapField, ushort> numbers = [];
    private readonly Dictionary<ulong, ushort> callbacks = [];

    public List<HeapField> All { get; } = [];

    /// <summary>Spelt as dotnet-gcdump spells it, but with the classes around a nested one.</summary>
    public static string Of(ClrType type) => type.Name?.Replace(", ", ",") ?? $"UNKNOWN 0x{type.MethodTable:x}";

    public static string Of(ClrField field) => $"{Of(field.ContainingType)}.{field.Name}";

    public static string Of(ClrMethod method) => $"{Of(method.Type)}.{method.Name}";

    public static string ModuleOf(ClrType type) => ProgramName.AssemblyName(type.Module?.Name ?? "");

    /// <summary>The number of the field at an offset from an object's address.</summary>
    public ushort At(ClrType type, uint offset)
    {
        if (type.IsArray || Find(type, (int)offset - runtime.DataTarget.DataReader.PointerSize) is not ClrInstanceField field
            || field.ContainingType.Name is null or "System.Delegate" or "System.MulticastDelegate" || field.ContainingType.Name.StartsWith("System.Collections.", StringComparison.Ordinal))
        {
            return 0;
        }
        places.Add(Of(field), field);
        return Number(new(Of(field), ModuleOf(field.ContainingType)));
    }

    /// <summary>The number of the method that a delegate calls on its target.</summary>
    public ushort OfCallback(ulong code)
    {
        if (!callbacks.TryGetValue(code, out ushort number))
        {
            if (runtime.MethodAt(code) is { Type.Name: not null } method && method.Name != "Invoke" && method.Name?.StartsWith("IL_STUB", StringComparison.Ordinal) == false)
            {
                places.Add(Of(method), method);
                number = Number(new(Of(method), ModuleOf(method.Type), "()"));
            }
            callbacks[code] = number;
        }
        return number;
    }

    /// <summary>Where the runtime's own type wraps a struct of the program's, as it does an async method's variables, the inner field says more.</summary>
    private ClrInstanceField? Find(ClrType type, int offset)
    {
        ClrInstanceField? field = type.Fields.Where(each => each.Offset <= offset).MaxBy(each => each.Offset);
        return field is { IsValueType: true, Type: ClrType inner } && field.ContainingType.Module == runtime.BaseClassLibrary && inner.Module != runtime.BaseClassLibrary
            ? inner.Fields.Where(each => each.Offset <= offset - field.Offset).MaxBy(each => each.Offset)
            : field;
    }

    private ushort Number(HeapField field)
    {
        if (All.Count < ushort.MaxValue && numbers.TryAdd(field, (ushort)(All.Count + 1)))
        {
            All.Add(field);
        }
        return numbers.GetValueOrDefault(field);
    }
}
