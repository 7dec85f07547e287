namespace Dotflame.Decoder.NetTrace.Listing;

/// <summary>The name and fields of one type of event: the file's where it has them, else those that are known.</summary>
internal sealed class EventDefinition
{
    public const string DiagnosticSource = "Microsoft-Diagnostics-DiagnosticSource";
    public static readonly Dialect[] DialectsBeforeVersion6 = [Dialect.None, Dialect.NarrowBooleans, Dialect.WideCounts];
    private static readonly Dialect[] SinceVersion6 = [Dialect.SystemTimes, .. DialectsBeforeVersion6, Dialect.CountedUtf8];
    private readonly Field[] fields;
    private readonly Dialect[] dialects;

    /// <summary>A later runtime may append fields to the known ones.</summary>
    private readonly bool mayHaveMore;

    public EventDefinition(string provider, uint id, string name, ByteReader afterName, bool isVersion6)
    {
        (fields, int opcode) = EventMetadata.Read(afterName, isVersion6);
        dialects = isVersion6 ? SinceVersion6 : DialectsBeforeVersion6;
        (string Name, Field[]? Fields)? known = KnownEvents.Find(provider, id);
        if (fields.Length == 0 && known?.Fields is Field[] knownFields)
        {
            (fields, dialects, mayHaveMore) = (knownFields, [Dialect.None], true);
        }
        else if (fields.Length == 0 && provider == DiagnosticSource)
        {
            fields = KnownEvents.DiagnosticSourceFields;
        }
        Provider = EventMetadata.Shorten(provider);
        Name = known?.Name ?? (name.Length > 0 ? WithOpcode(EventMetadata.Shorten(name), opcode) : $"Event {id}");
    }

    public string Provider { get; }
    public string Name { get; }

    /// <summary>Fields are shown only if they account for every byte, since a misfit would give wrong values.</summary>
    public void Read(ReadOnlySpan<byte> payload, int pointerBytes, List<FieldValue> values)
    {
        foreach (Dialect dialect in dialects)
        {
            int read = new PayloadReader(payload, pointerBytes, dialect, values).Read(fields);
            if (read == payload.Length || (read >= 0 && mayHaveMore))
            {
                SqlFields.Mask(Provider, values);
                AddBytes("[more bytes]", payload[read..], values);
                return;
            }
            values.Clear();
        }
        AddBytes("[bytes]", payload, values);
    }

    private void AddBytes(string name, ReadOnlySpan<byte> bytes, List<FieldValue> values)
    {
        if (!bytes.IsEmpty)
        {
            values.Add(new(name, SqlFields.MayHoldSql(Provider) ? $"{bytes.Length:N0}, not shown since they may hold SQL" : PayloadText.Hex(bytes)));
        }
    }

    /// <summary>EventSource.Write gives the start and the stop of an activity the same name.</summary>
    private static string WithOpcode(string name, int opcode) => opcode switch
    {
        1 when !name.Contains("Start") && !name.Contains("Begin") => name + "/Start",
        2 when !name.Contains("Stop") && !name.Contains("End") => name + "/Stop",
        _ => name,
    };
}
