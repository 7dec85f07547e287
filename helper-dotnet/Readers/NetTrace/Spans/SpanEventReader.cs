using static Dotflame.Decoder.NetTrace.Spans.SpanEventRole;

namespace Dotflame.Decoder.NetTrace.Spans;

/// <summary>Knows each library's events. server/capture/request-providers.ts asks for them.</summary>
internal sealed class SpanEventReader(SpanTexts texts)
{
    private const int FirstServerError = 500;

    /// <summary>Throws if the payload is damaged.</summary>
    public SpanEvent Read(EventKind kind, ReadOnlySpan<byte> payload)
    {
        var reader = new ByteReader(payload);
        return kind switch
        {
            EventKind.RequestStart => new(Start, SpanSource.Hosting)
            {
                Text = texts.Add(BridgedEvent.ReadText(ref reader)),
                Path = texts.AddPath(UrlPaths.WithoutQuery(BridgedEvent.ReadText(ref reader))),
            },
            EventKind.RequestStop => new(Stop, SpanSource.Hosting),
            EventKind.RequestFailed => new(Failure, SpanSource.Hosting),
            EventKind.GrpcFailed => IsServerFault(reader.U32()) ? new(Failure, SpanSource.Hosting) : default,
            EventKind.HttpStart => new(Start, SpanSource.Http) { Text = texts.Add(ReadAddress(reader)) },
            // Before .NET 8 it has no status. Without an answer, it is -1.
            EventKind.HttpStop => WithStatus(new(Stop, SpanSource.Http), reader.Remaining > 0 ? (int)reader.U32() : 0),
            EventKind.HttpFailed => new(Failure, SpanSource.Http),
            // From HTTP/2 on, calls share a connection.
            EventKind.HttpConnected => new(reader.Bytes(1)[0] > 1 ? ConnectedForAll : Connected, SpanSource.Http),
            EventKind.HttpLeftQueue => (float)BitConverter.UInt64BitsToDouble(reader.U64()) is > 0 and <= float.MaxValue and float waitedMs
                ? new(LeftQueue, SpanSource.Http) { WaitedMs = waitedMs } : default,
            EventKind.HttpBodyStart => new(BodyStart, SpanSource.Http),
            EventKind.NpgsqlStart => new(Start, SpanSource.NpgsqlSql) { Text = texts.AddStatement(BridgedEvent.ReadText(ref reader)) },
            EventKind.NpgsqlStop => new(Stop, SpanSource.NpgsqlSql),
            EventKind.Exception => BridgedEvent.ReadText(ref reader) is "Npgsql.PostgresException" or "Npgsql.NpgsqlException" ? new(Failure, SpanSource.NpgsqlSql) : default,
            EventKind.ActivityStart => ReadActivity(Start, new BridgedEvent(payload)),
            EventKind.ActivityStop => ReadActivity(Stop, new BridgedEvent(payload)),
            _ => ReadBridged(new BridgedEvent(payload)),
        };
    }

    private static SpanEvent WithStatus(SpanEvent read, int status) => read with { Status = (short)Math.Clamp(status, 0, short.MaxValue), Failed = status >= FirstServerError };

    /// <summary>Unknown, DeadlineExceeded, Unimplemented, Internal, Unavailable and DataLoss. The others are to gRPC what 4xx is to HTTP.</summary>
    private static bool IsServerFault(uint grpcStatus) => grpcStatus is 2 or 4 or (>= 12 and <= 15);

    private static string ReadAddress(ByteReader reader)
    {
        BridgedEvent.ReadText(ref reader); // scheme
        ReadOnlySpan<char> host = BridgedEvent.ReadText(ref reader);
        uint port = reader.U32();
        string path = UrlPaths.GroupIds(UrlPaths.WithoutQuery(BridgedEvent.ReadText(ref reader)));
        return host.Contains(':') && host[0] != '[' ? $"[{host}]:{port}{path}" : $"{host}:{port}{path}";
    }

    /// <summary>FNV-1a. An id of zeros is none.</summary>
    private static ulong KeyOf(ReadOnlySpan<char> id)
    {
        ulong hash = 0xCBF29CE484222325;
        foreach (char letter in id)
        {
            hash = (hash ^ letter) * 0x100000001B3;
        }
        return id.ContainsAnyExcept('0', '-') ? hash : 0;
    }

    /// <summary>From a list of tags, "[key, value],[key, value]".</summary>
    private static ReadOnlySpan<char> Tag(ReadOnlySpan<char> tags, string opening)
    {
        if (tags.IndexOf(opening) is not (>= 0 and int at))
        {
            return [];
        }
        ReadOnlySpan<char> rest = tags[(at + opening.Length)..];
        return rest.IndexOf("],[") is >= 0 and int end ? rest[..end] : rest[..Math.Max(0, rest.Length - 1)];
    }

    private SpanEvent ReadActivity(SpanEventRole role, BridgedEvent activity)
    {
        var read = new SpanEvent(role, SpanSource.Activity) { Key = KeyOf(activity["SpanId"]), Failed = activity["Status"] is "Error" };
        if (activity.Source is "Npgsql")
        {
            ReadOnlySpan<char> tags = activity["Tags"] is { IsEmpty: false } given ? given : activity["*Enumerate"];
            ReadOnlySpan<char> statement = Tag(tags, "[db.query.text, ") is { IsEmpty: false } text ? text : Tag(tags, "[db.statement, ");
            return read with { Source = SpanSource.NpgsqlActivity, Text = texts.AddStatement(statement) };
        }
        // These repeat the requests and calls, without their paths.
        if (activity.Source is "Microsoft.AspNetCore" or "System.Net.Http" || activity.Name is "Microsoft.AspNetCore.Hosting.HttpRequestIn" or "System.Net.Http.HttpRequestOut")
        {
            return default;
        }
        ReadOnlySpan<char> name = activity["DisplayName"] is { IsEmpty: false } shown ? shown : activity.Name;
        return read with { ParentKey = KeyOf(activity["ParentSpanId"]), Text = texts.Add(UrlPaths.NameWithoutSecrets(name)) };
    }

    private SpanEvent ReadBridged(BridgedEvent bridged) => bridged.Name switch
    {
        "Microsoft.AspNetCore.Routing.EndpointMatched" when bridged["Path"] is { IsEmpty: false } path =>
            new(Route, SpanSource.Hosting) { Text = texts.Add(TemplateOf(bridged["PathBase"], path, bridged["RouteValues"])) },
        "Microsoft.AspNetCore.Hosting.EndRequest" or "Microsoft.AspNetCore.Hosting.UnhandledException" or "Microsoft.AspNetCore.Hosting.HttpRequestIn.Stop"
            when short.TryParse(bridged["StatusCode"], out short status) => WithStatus(new(Status, SpanSource.Hosting), status),
        "System.Net.Http.Request" or "System.Net.Http.HttpRequestOut.Start" when bridged["Method"] is { IsEmpty: false } method =>
            new(Method, SpanSource.Http) { Text = texts.Add(method) },
        "Microsoft.EntityFrameworkCore.Database.Command.CommandExecuting" => StartCommand(SpanSource.EntityFramework, bridged),
        "Microsoft.EntityFrameworkCore.Database.Command.CommandExecuted" => StopCommand(SpanSource.EntityFramework, bridged, failed: false),
        "Microsoft.EntityFrameworkCore.Database.Command.CommandError" or "Microsoft.EntityFrameworkCore.Database.Command.CommandCanceled" =>
            StopCommand(SpanSource.EntityFramework, bridged, failed: true),
        "System.Data.SqlClient.WriteCommandBefore" or "Microsoft.Data.SqlClient.WriteCommandBefore" => StartCommand(SpanSource.SqlClient, bridged),
        "System.Data.SqlClient.WriteCommandAfter" or "Microsoft.Data.SqlClient.WriteCommandAfter" => StopCommand(SpanSource.SqlClient, bridged, failed: false),
        "System.Data.SqlClient.WriteCommandError" or "Microsoft.Data.SqlClient.WriteCommandError" => StopCommand(SpanSource.SqlClient, bridged, failed: true),
        _ => default,
    };

    private static string TemplateOf(ReadOnlySpan<char> pathBase, ReadOnlySpan<char> path, ReadOnlySpan<char> routeValues) =>
        (pathBase.IsEmpty ? "" : UrlPaths.GroupIds(pathBase)) + UrlPaths.Template(path, routeValues);

    private static ulong KeyOfCommand(SpanSource source, BridgedEvent command) => KeyOf(command[source == SpanSource.SqlClient ? "OperationId" : "CommandId"]);

    private SpanEvent StartCommand(SpanSource source, BridgedEvent command) =>
        new(Start, source) { Key = KeyOfCommand(source, command), Text = texts.AddStatement(command["CommandText"]) };

    private static SpanEvent StopCommand(SpanSource source, BridgedEvent command, bool failed) => new(Stop, source) { Key = KeyOfCommand(source, command), Failed = failed };
}
