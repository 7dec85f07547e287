using System.Runtime.InteropServices;
using System.Text;
using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.NetTrace.Spans;

namespace Dotflame.Decoder.Capture;

/// <summary>What --requests must not record, but cannot ask a runtime to leave out. The changed payloads keep their fields.</summary>
internal sealed class Redactor
{
    /// <summary>Gives what to write in place of a payload, or null to keep it.</summary>
    public delegate byte[]? Rule(ReadOnlySpan<byte> payload);

    private delegate ReadOnlySpan<char> Change(ReadOnlySpan<char> text);

    private const int MostRememberedChars = 1 << 22;
    private readonly Dictionary<string, string> statements = [];
    private int rememberedChars;

    public Rule? RuleFor(string provider, uint eventId, string eventName) => (provider, eventId) switch
    {
        ("System.Net.Http", 1) => WithoutQuery,
        // A failure's message, its whole exception, and the address of a redirect.
        ("System.Net.Http", 3 or 15 or 16) => _ => [0, 0],
        (RecordRequest.Runtime, 80) => WithoutMessage,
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

    private static byte[]? WithoutQuery(ReadOnlySpan<byte> payload)
    {
        var reader = new ByteReader(payload);
        reader.TerminatedUtf16Bytes(); // scheme
        reader.TerminatedUtf16Bytes(); // host
        reader.Skip(4); // port
        return WithText(payload, payload.Length - reader.Remaining, UrlPaths.WithoutQuery);
    }

    /// <summary>Messages quote what could not be parsed, bound or stored.</summary>
    private static byte[]? WithoutMessage(ReadOnlySpan<byte> payload)
    {
        var reader = new ByteReader(payload);
        reader.TerminatedUtf16Bytes(); // type
        return WithText(payload, payload.Length - reader.Remaining, _ => "");
    }

    /// <summary>Arguments can set any part of a program's configuration, connection strings too.</summary>
    private static ReadOnlySpan<char> WithoutArguments(ReadOnlySpan<char> commandLine)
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
                "CommandId" or "OperationId" or "SpanId" or "ParentSpanId" or "Status" or "StatusCode" or "Method" or "RouteValues" or "Path" or "PathBase" => value,
                "DisplayName" => BridgedEvent.WithoutQuery(value),
                "CommandText" => Masked(value),
                _ => "",
            };
            pairs ??= kept.SequenceEqual(value) ? null : new StringBuilder().Append(MemoryMarshal.Cast<byte, char>(before));
            pairs?.Append(key).Append('\0').Append(kept).Append('\0');
        }
        // A zero character inside a value, which a statement or a path may hold, makes the rest of it look like further pairs.
        if (reader.Remaining > 0)
        {
            throw DecodeException.Damaged("an event has more than its arguments");
        }
        byte[]? changed = pairs is null ? null : [.. payload[..headBytes], .. MemoryMarshal.AsBytes(pairs.ToString().AsSpan())];
        return WithText(changed ?? payload, 2 * bridged.Source.Length + 2, BridgedEvent.WithoutQuery) ?? changed;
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
