using Microsoft.Diagnostics.Runtime;
using Microsoft.Diagnostics.Runtime.Interfaces;

namespace Dotflame.Decoder.Stacks;

/// <summary>Reads fields that another version of the runtime may lack, or that a dump may have left out.</summary>
internal static class Values
{
    /// <summary>Ran to completion, cancelled or faulted.</summary>
    private const int EndedFlags = 0x1600000;
    private const int MostLinkedTokens = 8;

    /// <summary>The object or struct in a field. Null if there is no such field, or nothing in it.</summary>
    public static IClrValue? Get(this IClrValue? value, string name) => (value?.Type as ClrType)?.GetFieldByName(name) is ClrInstanceField field ? value.Get(field) : null;

    public static IClrValue? Get(this IClrValue value, ClrInstanceField field)
    {
        bool isInterior = value is ClrValueType;
        IClrValue? found = field.IsObjectReference ? field.ReadObject(value.Address, isInterior) : field is { IsValueType: true, IsPrimitive: false } ? field.ReadStruct(value.Address, isInterior) : null;
        return found is { Address: not 0, Type: not null } ? found : null;
    }

    public static T? Number<T>(this IClrValue? value, string name) where T : unmanaged =>
        value?.Type is ClrType type ? type.GetFieldByName(name)?.Read<T>(value.Address, value is ClrValueType) : null;

    public static bool Is(this IClrValue? value, string typePrefix) => value?.Type?.Name?.StartsWith(typePrefix, StringComparison.Ordinal) == true;

    public static bool IsTask(this IClrValue? value) => value.Number<int>("m_stateFlags") is not null;

    public static bool HasEnded(this IClrValue? task) => (task.Number<int>("m_stateFlags") & EndedFlags) > 0;

    /// <summary>Whether a timer will cancel this CancellationTokenSource, or one that it is linked to.</summary>
    public static bool IsTimedSource(this IClrValue? source, int links = MostLinkedTokens) => source is not null && links > 0
        && (source.Get("_timer") is not null || source.Get("_reg1").IsTimedRegistration(links - 1) || source.Get("_reg2").IsTimedRegistration(links - 1));

    public static bool IsTimedRegistration(this IClrValue? registration, int links = MostLinkedTokens) => registration.Get("_node").Get("Registrations").Get("Source").IsTimedSource(links);
}
