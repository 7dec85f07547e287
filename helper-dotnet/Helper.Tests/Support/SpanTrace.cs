using static Dotflame.Decoder.Tests.Support.TraceBuilder;

namespace Dotflame.Decoder.Tests.Support;

/// <summary>Writes the events of requests and calls. An activity id is its numbers as hex digits, each from 1 to A, or "" for none.</summary>
internal sealed class SpanTrace
{
    public const string Hosting = "Microsoft.AspNetCore.Hosting";
    public const string Bridge = "Microsoft-Diagnostics-DiagnosticSource";
    public const string EntityFramework = "Microsoft.EntityFrameworkCore.Database.Command.Command";
    public const string SqlClient = "System.Data.SqlClient.WriteCommand";

    public TraceBuilder Builder { get; } = new();
    public long Thread { get; set; } = 1;

    public static Guid Id(string numbers)
    {
        byte[] path = Convert.FromHexString(numbers.PadRight(24, '0'));
        int sum = BitConverter.ToInt32(path, 0) + BitConverter.ToInt32(path, 4) + BitConverter.ToInt32(path, 8) + 0x599D99AD;
        return numbers == "" ? Guid.Empty : new Guid(Pack(path, sum ^ 7));
    }

    public static byte[] BridgePayload(string source, string name, params string[] pairs) => Pack([source, name, (short)(pairs.Length / 2), .. pairs]);

    public SpanTrace On(long thread)
    {
        Thread = thread;
        return this;
    }

    public SpanTrace Event(string provider, int eventId, string name, long atMs, string id, params object[] fields)
    {
        Builder.Source(provider, eventId, name, Thread, atMs, Id(id), Pack(fields));
        return this;
    }

    public SpanTrace Request(long atMs, string id, string path) => Event(Hosting, 3, "RequestStart", atMs, id, "GET", path);

    public SpanTrace RequestStop(long atMs, string id) => Event(Hosting, 4, "RequestStop", atMs, id);

    public SpanTrace Http(long atMs, string id, string path) => Event("System.Net.Http", 1, "RequestStart", atMs, id, "http", "dep", 80, path);

    public SpanTrace HttpStop(long atMs, string id, int status = 200) => Event("System.Net.Http", 2, "RequestStop", atMs, id, status);

    public SpanTrace Npgsql(long atMs, string id, string sql) => Event("Npgsql.Sql", 165, "CommandStart", atMs, id, sql);

    public SpanTrace NpgsqlStop(long atMs, string id) => Event("Npgsql.Sql", 167, "CommandStop", atMs, id);

    public SpanTrace Listener(long atMs, string id, string name, params string[] pairs) => Event(Bridge, 157, "Event", atMs, id, BridgePayload("", name, pairs));

    public SpanTrace Activity(string edge, long atMs, string id, string source, string name, params string[] pairs) =>
        Event(Bridge, 158, "Activity" + edge, atMs, id, BridgePayload(source, name, pairs));
}
