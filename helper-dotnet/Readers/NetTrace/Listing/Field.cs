namespace Dotflame.Decoder.NetTrace.Listing;

/// <summary>The format's type codes, and from 256 on those that only the runtime's own events need.</summary>
internal enum FieldCode : uint
{
    Object = 1,
    Boolean32 = 3, Utf16Unit, SByte, Byte, Int16, UInt16, Int32, UInt32, Int64, UInt64, Single, Double, Decimal, DateTime, Guid, Text,
    Array, VarInt, VarUInt, FixedArray, Utf8Unit, RelLoc, DataLoc, Boolean8,
    Pointer = 256,

    /// <summary>An array whose length is the value of the latest field that <see cref="FieldType.IsLength"/>.</summary>
    SizedArray,

    /// <summary>An earlier version of the event ends here.</summary>
    VersionEnd,
}

internal sealed record FieldType(FieldCode Code)
{
    public FieldType? Element { get; init; }
    public int ElementCount { get; init; }
    public Field[] Fields { get; init; } = [];
    public bool IsHex { get; init; }
    public bool IsLength { get; init; }

    /// <summary>The names of the values 0, 1, 2 and so on.</summary>
    public string[] ValueNames { get; init; } = [];
}

internal sealed record Field(string Name, FieldType Type);

/// <summary>A field as it is shown. Nested names are joined by dots.</summary>
internal record struct FieldValue(string Name, string Value);
