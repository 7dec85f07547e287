using System.Text;
using Dotflame.Decoder.Model;
using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.NetTrace.Containers;
using Dotflame.Decoder.NetTrace.Spans;
using static Dotflame.Decoder.Tests.Support.SpanTrace;

namespace Dotflame.Decoder.Tests;

/// <summary>A span is written as its kind, name, times, status and the index of its request.</summary>
public sealed class SpanTests : IDisposable
{
    private const string Matched = "Microsoft.AspNetCore.Routing.EndpointMatched", Ended = "Microsoft.AspNetCore.Hosting.EndRequest";
    private readonly TempFolder temp = new();

    public void Dispose() => temp.Dispose();

    [Fact]
    public void EventsPairByIdWhateverTheirOrderInTheFile()
    {
        SpanTrace trace = new SpanTrace().On(2).HttpStop(30, "1211", 503).RequestStop(40, "12").RequestStop(50, "11").Http(60, "111", "/late")
            .On(1).RequestStop(5, "19").Request(10, "11", "/a/7").Request(12, "12", "/é").Http(20, "1211", "/x/9?q=1").Request(70, "13", "/never").RequestStop(90, "18");
        Decoded decoded = Decode(trace);
        Assert.Equal(
        [
            "Request GET /a/{id} 10-50 Ok 0", "Request GET /é 12-40 Ok 1", "Http dep:80/x/{id} 20-30 Failed 1",
            "Http dep:80/late 60-90 Open -1", "Request GET /never 70-90 Open 4",
        ], Spans(decoded));
        Assert.Equal("/a/7/é/never", Encoding.UTF8.GetString(decoded.Column<byte>("spans:spanPaths.bytes", "u8")));
        Assert.Equal([4, 7, 7, 7, 13], decoded.Column<int>("spans:spans.pathEnd", "i32"));
    }

    [Fact]
    public void TheCollectorFindsTheSpanOfAnyIdBelowIt()
    {
        SpanTrace trace = new SpanTrace().Request(10, "11", "/").Listener(11, "111", EntityFramework + "Executing", "CommandText", "SELECT a").Npgsql(12, "1111", "SELECT a")
            .On(2).Listener(15, "111", EntityFramework + "Executed").RequestStop(20, "11");
        using InputFile file = InputFile.Open(Write(trace.Builder.ToBytes()));
        TraceContainer container = TraceContainer.Open(file);
        var profile = new Profile("nettrace");
        var events = new EventSink(profile, container.Header);
        while (container.ReadBlock(events))
        {
        }
        events.Spans.AddTo(profile, [0], events.Processes, 20, 0);
        string[] ids = ["11", "1123", "111", "11115", "12", ""];
        Assert.Equal([0, 0, 1, 1, -1, -1], ids.Select(id => events.Spans.SpanAt(NetTrace.Spans.ActivityPath.Of(Id(id)), 0)));
        Assert.Equal(0, events.Spans.RequestOf(1));
        List<(ulong, long, int, bool)> edges = [];
        foreach (NetTrace.Tasks.TaskEvent edge in events.Spans.ListEdges())
        {
            edges.Add((events.Processes.Threads[edge.Thread].Id, edge.Ticks, edge.Span, edge.Kind == NetTrace.Tasks.TaskEventKind.SpanStart));
        }
        Assert.Equal([(1UL, 10L, 0, true), (1, 11, 1, true), (2, 15, 1, false), (2, 20, 0, false)], edges);
    }

    [Fact]
    public void ASpanHasTheStackOfItsStart()
    {
        TraceBuilder trace = new TraceBuilder().Source(Hosting, 3, "RequestStart", 1, 10, Id("11"), TraceBuilder.Pack("GET", "/"), 1000, 2000).Rundown(("A", 1000), ("B", 2000));
        Decoded decoded = Decoded.From(Write(trace.ToBytes()));
        int function = decoded.Column<int>("nodes.function", "i32")[Assert.Single(decoded.Column<int>("spans:spans.node", "i32"))];
        Assert.Equal("T.B", (string?)decoded.Json["functions"]!["name"]![function]);
    }

    [Fact]
    public void WithLostEventsAMissingStopGivesNoDuration()
    {
        SpanTrace trace = new SpanTrace().Request(10, "11", "/a").Request(11, "12", "/b").Request(12, "", "/c");
        trace.Builder.Lose(3);
        Decoded decoded = Decode(trace.RequestStop(50, "12").RequestStop(60, ""));
        Assert.Equal(["Request GET /a 10-10 Untimed 0", "Request GET /b 11-50 Ok 1", "Request GET /c 12-12 Untimed 2"], Spans(decoded));
        Assert.Contains("3 events were lost, so counts may be too low, and 2 of 3", Gaps(decoded)["spans-lost-events"]);
    }

    [Fact]
    public void WithoutIdsOnlyWhatOverlapsNothingIsTimed()
    {
        Decoded decoded = Decode(new SpanTrace().Request(10, "", "/a").Http(11, "", "/x").HttpStop(14, "").RequestStop(15, "")
            .Request(20, "", "/b").Request(21, "", "/c").RequestStop(22, "").Request(23, "", "/d").RequestStop(24, "").RequestStop(25, "")
            .Request(30, "", "/e").RequestStop(35, "").Request(40, "", "/f"));
        Assert.Equal(
        [
            "Request GET /a 10-15 Ok 0", "Http dep:80/x 11-14 Ok -1", "Request GET /b 20-20 Untimed 2", "Request GET /c 21-21 Untimed 3",
            "Request GET /d 23-23 Untimed 4", "Request GET /e 30-35 Ok 5", "Request GET /f 40-40 Open 6",
        ], Spans(decoded));
        Assert.Equal(["spans-untimed", "spans-no-activity-ids", "spans-no-templates", "spans-no-status"], Gaps(decoded).Keys);
    }

    [Fact]
    public void AStopTooManyShowsThatEarlierOnesMayBelongToWhatBeganBeforeTheRecording()
    {
        Assert.Equal(["Request GET /a 10-10 Untimed 0"], Spans(Decode(new SpanTrace().Request(10, "", "/a").RequestStop(12, "").RequestStop(90, ""))));
        Decoded onlyStops = Decode(new SpanTrace().RequestStop(12, "11"));
        Assert.Null(onlyStops.Json["columns"]!["spans:spans.kind"]);
        Assert.Equal(["spans-no-starts"], Gaps(onlyStops).Keys);
    }

    [Fact]
    public void ACommandThatEveryLayerReportsIsOneCall()
    {
        Decoded decoded = Decode(new SpanTrace().Request(1, "11", "/")
            .Listener(10, "111", EntityFramework + "Executing", "CommandId", "a", "CommandText", "SELECT 'x'").Npgsql(11, "1111", "SELECT 'x'")
            .Activity("Start", 12, "11111", "Npgsql", "shop", "SpanId", "1").Listener(15, "111", EntityFramework + "Executed", "CommandId", "a")
            .NpgsqlStop(17, "11").Activity("Stop", 18, "11", "Npgsql", "shop", "SpanId", "1")
            .Activity("Start", 20, "112", "Npgsql", "CONNECT shop", "SpanId", "2").Activity("Stop", 21, "112", "Npgsql", "CONNECT shop", "SpanId", "2")
            .Npgsql(30, "113", "SELECT b").Activity("Start", 30, "1131", "Npgsql", "shop", "SpanId", "3")
            .Npgsql(31, "114", "SELECT c").Activity("Start", 31, "1141", "Npgsql", "shop", "SpanId", "4")
            .NpgsqlStop(35, "11").Activity("Stop", 35, "11", "Npgsql", "shop", "SpanId", "4", "Status", "Error")
            .NpgsqlStop(39, "11").Activity("Stop", 39, "11", "Npgsql", "shop", "SpanId", "3").RequestStop(50, "11"));
        Assert.Equal(["Request GET / 1-50 Ok 0", "Database SELECT ? 10-15 Ok 0", "Database SELECT b 30-39 Ok 0", "Database SELECT c 31-35 Failed 0"], Spans(decoded));
    }

    [Theory]
    [InlineData("111", "1111")]
    [InlineData("111", "112")]
    [InlineData("", "")]
    public void TheDatabaseProfileCountsACommandOnceAndInventsNoEndForOneThatFailed(string outer, string inner)
    {
        Decoded decoded = Decode(new SpanTrace()
            .Listener(10, outer, EntityFramework + "Executing", "CommandText", "SELECT 1", "ConnectionString", "Server=x").Listener(11, inner, SqlClient + "Before", "CommandText", "SELECT 1")
            .Listener(14, inner, SqlClient + "After", "OperationId", "b").Listener(15, outer, EntityFramework + "Executed", "CommandId", "a")
            .Listener(20, outer == "" ? "" : "12", SqlClient + "Before", "CommandText", "SELECT wrong").RequestStop(99, "19"));
        Assert.Equal(["Database SELECT ? 10-15 Ok -1", "Database SELECT wrong 20-20 Untimed -1"], Spans(decoded));
        Assert.Contains("spans-no-requests", Gaps(decoded).Keys);
    }

    [Fact]
    public void SqlClientsCommandsStayApartThoughEachInheritsTheIdOfTheOneBefore()
    {
        Decoded decoded = Decode(new SpanTrace().Request(1, "11", "/")
            .Listener(10, "111", SqlClient + "Before", "OperationId", "a", "CommandText", "SELECT a").Listener(11, "1111", SqlClient + "Before", "OperationId", "b", "CommandText", "SELECT a")
            .Listener(12, "1111", SqlClient + "After", "OperationId", "earlier").Listener(14, "1111", SqlClient + "Error", "OperationId", "a")
            .Listener(19, "11", SqlClient + "After", "OperationId", "b").RequestStop(20, "11"));
        Assert.Equal(["Request GET / 1-20 Ok 0", "Database SELECT a 10-14 Failed 0", "Database SELECT a 11-19 Ok 0"], Spans(decoded));
    }

    [Fact]
    public void AnActivityWithoutAParentIsARequest()
    {
        Decoded decoded = Decode(new SpanTrace()
            .Activity("Start", 1, "11", "Shop", "job", "SpanId", "a", "ParentSpanId", "remote").Activity("Start", 2, "", "Shop", "step", "SpanId", "b", "ParentSpanId", "a")
            .Npgsql(3, "111", "SELECT a").NpgsqlStop(4, "11").Activity("Stop", 5, "", "Shop", "step", "SpanId", "b", "Status", "Error")
            .Activity("Stop", 9, "11", "Shop", "job", "SpanId", "a", "DisplayName", "send mail"));
        Assert.Equal(["Request send mail 1-9 Ok 0", "Activity step 2-5 Failed 0", "Database SELECT a 3-4 Ok 0"], Spans(decoded));
    }

    [Fact]
    public void ScansMakeNoEndlessRoutes()
    {
        SpanTrace trace = new SpanTrace().Request(1, "11", "/users/ann").Listener(1, "11", Matched, "Path", "/users/ann", "RouteValues", "[name, ann]")
            .Request(2, "12", "/wp-admin").Listener(2, "12", Ended, "StatusCode", "404").Request(3, "13", "/Users/5");
        for (int path = 0; path < Limits.Routes + 5; path++)
        {
            trace.Request(10, "", $"/scan/{(char)('a' + path % 26)}x{path / 26}");
        }
        Decoded decoded = Decode(trace);
        string[] spans = Spans(decoded);
        Assert.Equal(["Request GET /users/{name} 1-10 Open 0", "Request GET (no route) 2-10 Open 1", "Request GET /users/{name} 3-10 Open 2"], spans[..3]);
        Assert.Equal(Limits.Routes + 1, decoded.Json["spanNames"]!.AsArray().Count);
        Assert.Equal(7, spans.Count(span => span.Contains("(other routes)")));
        Assert.Contains("so 7 requests", Gaps(decoded)["spans-many-names"]);
    }

    [Fact]
    public void ADamagedPayloadIsSkippedWithAWarning()
    {
        Decoded decoded = Decode(new SpanTrace().Request(1, "11", "/").Event(Hosting, 3, "RequestStart", 2, "12", "GET")
            .Event(Bridge, 157, "Event", 3, "111", "", EntityFramework + "Executing", (short)9, "CommandId").RequestStop(5, "11"));
        Assert.Equal(["Request GET / 1-5 Ok 0"], Spans(decoded));
        Assert.StartsWith("2 events", decoded.Warnings["unreadable-spans"]);
    }

    [Theory]
    [InlineData(true)]
    [InlineData(false)]
    public void Version6HasItsIdsInLabels(bool compressed)
    {
        Version6Builder trace = new Version6Builder(compressed)
            .Source(Hosting, "RequestStart", 11, Id("11"), TraceBuilder.Pack("GET", "/a")).Source(Hosting, "RequestStart", 12, Id("12"), TraceBuilder.Pack("GET", "/b"))
            .Source(Hosting, "RequestStop", 15, Id("12"), []).Source(Hosting, "RequestStop", 21, Id("11"), []);
        Assert.Equal(["Request GET /a 10-20 Ok 0", "Request GET /b 11-14 Ok 1"], Spans(Decoded.From(Write(trace.ToBytes()))));
    }

    private static string[] Spans(Decoded decoded)
    {
        (byte[] kinds, byte[] statuses) = (decoded.Column<byte>("spans:spans.kind", "u8"), decoded.Column<byte>("spans:spans.status", "u8"));
        (double[] starts, double[] ends) = (decoded.Column<double>("spans:spans.startMs", "f64"), decoded.Column<double>("spans:spans.endMs", "f64"));
        int[] requests = decoded.Column<int>("spans:spans.request", "i32");
        return [.. decoded.Column<int>("spans:spans.name", "i32").Select((name, span) =>
            $"{(SpanKind)kinds[span]} {decoded.Json["spanNames"]![name]} {starts[span]}-{ends[span]} {(SpanStatus)statuses[span]} {requests[span]}")];
    }

    private static Dictionary<string, string> Gaps(Decoded decoded) => decoded.Json["spanGaps"]!.AsArray()
        .Select(gap => (Code: (string)gap!["code"]!, Message: (string)gap["message"]!)).Where(gap => gap.Code.StartsWith("spans-")).ToDictionary();

    private Decoded Decode(SpanTrace trace) => Decoded.From(Write(trace.Builder.ToBytes()));

    private string Write(byte[] bytes)
    {
        string path = Path.Combine(temp.Root, "spans.nettrace");
        File.WriteAllBytes(path, bytes);
        return path;
    }
}
