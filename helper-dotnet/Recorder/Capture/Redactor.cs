using System.Runtime.InteropServices;
using System.Text;
using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.NetTrace.Listing;
using Dotflame.Decoder.NetTrace.Spans;

namespace Dotflame.Decoder.Capture;

/// <summary>What a recording must not hold, but cannot ask a runtime to leave out. The changed payloads keep their fields.</summary>
internal sealed class Redactor
{
    /// <summary>Gives what to write in place of a payload, or null to keep it.</summary>
    public delegate byte[]? Rule(ReadOnlySpan<byte> payload);

    private delegate ReadOnlySpan<char> Change(ReadOnlySpan<char> text);

    private const int MostRememberedChars = 1 << 22;
    private readonly Dictionary<string, string> statements = [];
    private int rememberedChars;

    /// <summary>What is not understood is not kept. Zeros read as empty fields.</summary>
    public static byte[]? Apply(Rule? rule, ReadOnlySpan<byte> payload)
    {
        try
        {
            return rule?.Invoke(payload);
        }
        catch (DecodeException)
        {
            return new byte[payload.Length];
        }
    }

    /// <summary>Takes the metadata of a type of event. The runtime's own have no fields there, and few of them hold the program's data.</summary>
    public Rule? RuleFor(ReadOnlySpan<byte> definition)
    {
        var reader = new ByteReader(definition[sizeof(uint)..]);
        (string provider, uint eventId, string eventName) = (reader.TerminatedUtf16(), reader.U32(), reader.TerminatedUtf16());
        Field[] fields = EventMetadata.Read(reader, isVersion6: false).Fields;
        bool isKnown = provider.StartsWith("Microsoft-Windows-DotNETRuntime", StringComparison.Ordinal) || provider.StartsWith("Microsoft-DotNETCore", StringComparison.Ordinal)
            || (fields.Length == 0 && EventTypes.Classify(provider, eventId, eventName) != EventKind.Other);
        return RuleFor(provider, eventId, eventName) ?? (isKnown ? null : SensitiveFields.RuleFor(fields));
    }

    public Rule? RuleFor(string provider, uint eventId, string eventName) => (provider, eventId) switch
    {
        ("System.Net.Http", 1) => WithBareAddress,
        ("Microsoft.AspNetCore.Hosting", _) when eventName == "RequestStart" => payload => WithSecondText(payload, UrlPaths.WithoutSecrets),
        // A failure's message, its whole exception, and the address of a redirect.
        ("System.Net.Http", 3 or 15 or 16) => _ => [0, 0],
        // Messages quote what could not be parsed, bound or stored.
        (RecordRequest.Runtime, 80) => payload => WithSecondText(payload, _ => ""),
        ("Microsoft-DotNETCore-EventPipe", 1) => payload => WithText(payload, 0, WithoutArguments),
        ("Npgsql.Sql", _) when eventName == "CommandStart" => WithMaskedStatement,
        _ => EventTypes.Classify(provider, eventId, eventName) is EventKind.ActivityStart or EventKind.ActivityStop or EventKind.Bridged ? WithKnownArguments : null,
    };

    private static byte[]? WithText(ReadOnlySpan<byte> payload, int offset, Change change)
    {
        var reader = new ByteReader(payload);
        reader.Skip(offset);
        ReadOnlySpan<char> text = BridgedEvent.ReadText(ref reader);
        ReadOnlySpan<char> changed = change(text);
        return changed.SequenceEqual(text) ? null : [.. payload[..offset], .. MemoryMarshal.AsBytes(changed), 0, 0, .. payload[^reader.Remaining..]];
    }

    private static byte[]? WithBareAddress(ReadOnlySpan<byte> payload)
    {
        var reader = new ByteReader(payload);
        reader.TerminatedUtf16Bytes(); // scheme
        reader.TerminatedUtf16Bytes(); // host
        reader.Skip(4); // port
        return WithText(payload, payload.Length - reader.Remaining, UrlPaths.WithoutSecrets);
    }

    private static byte[]? WithSecondText(ReadOnlySpan<byte> payload, Change change) => WithText(payload, new ByteReader(payload).TerminatedUtf16Bytes().Length + 2, change);

    /// <summary>Arguments can set any part of a program's configuration, connection strings too.</summary>
    public static ReadOnlySpan<char> WithoutArguments(ReadOnlySpan<char> commandLine)
    {
        string whole = commandLine.ToString();
        string program = ProgramName.FromCommandLine(whole) ?? "";
        for (int end = program.Length; end <= whole.Length; end++)
        {
            if (whole.AsSpan(0, end).EndsWith(program) && (end == whole.Length || whole[end] is ' ' or '"'))
            {
                return commandLine[..(end < whole.Length && whole[end] == '"' ? end + 1 : end)];
            }
        }
        return program;
    }

    /// <summary>All sessions of a process get the arguments that the latest one asked for, so another tool's may arrive here.</summary>
    private byte[]? WithKnownArguments(ReadOnlySpan<byte> payload)
    {
        var bridged = new BridgedEvent(payload);
        ByteReader reader = bridged.Pairs;
        int headBytes = payload.Length - reader.Remaining;
        StringBuilder? pairs = null;
        for (int left = bridged.Count; left > 0; left--)
        {
            ReadOnlySpan<byte> before = payload[headBytes..^reader.Remaining];
            ReadOnlySpan<char> key = BridgedEvent.ReadText(ref reader);
            ReadOnlySpan<char> value = BridgedEvent.ReadText(ref reader);
            ReadOnlySpan<char> kept = key switch
            {
                "CommandId" or "OperationId" or "SpanId" or "ParentSpanId" or "Status" or "StatusCode" or "Method" => value,
                "CommandType" or "CommandTimeout" or "ConnectionId" or "Database" or "DataSource" or "IsAsync" or "Operation" or "ServerVersion" => value,
                "Path" when bridged.Name.EndsWith(".EndpointMatched") && bridged.TryFind("RouteValues", out ReadOnlySpan<char> values) => UrlPaths.RoutedWithoutSecrets(value, values.ToString()),
                "Path" or "PathBase" => UrlPaths.WithoutSecrets(value),
                "RouteValues" => UrlPaths.ValuesWithoutSecrets(value),
                "DisplayName" => UrlPaths.NameWithoutSecrets(value),
                "CommandText" => Masked(value),
                _ => "",
            };
            pairs ??= kept.SequenceEqual(value) ? null : new StringBuilder().Append(MemoryMarshal.Cast<byte, char>(before));
            pairs?.Append(key).Append('\0').Append(kept).Append('\0');
        }
        // What follows a zero character inside the last value is left over.
        byte[]? changed = pairs is not null ? [.. payload[..headBytes], .. MemoryMarshal.AsBytes(pairs.ToString().AsSpan())]
            : reader.Remaining > 0 ? payload[..^reader.Remaining].ToArray() : null;
        return WithText(changed ?? payload, 2 * bridged.Source.Length + 2, UrlPaths.NameWithoutSecrets) ?? changed;
    }

    private byte[] WithMaskedStatement(ReadOnlySpan<byte> payload) =>
        [.. MemoryMarshal.AsBytes(Masked(MemoryMarshal.Cast<byte, char>(new ByteReader(payload).TerminatedUtf16Bytes()))), 0, 0];

    private ReadOnlySpan<char> Masked(ReadOnlySpan<char> sql)
    {
        if (!statements.GetAlternateLookup<ReadOnlySpan<char>>().TryGetValue(sql, out string? masked))
        {
            if ((rememberedChars += sql.Length) > MostRememberedChars)
            {
                statements.Clear();
                rememberedChars = 0;
            }
            string whole = sql.ToString();
            statements[whole] = masked = SqlText.Mask(whole);
        }
        return masked;
    }
}
