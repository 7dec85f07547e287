using System.Diagnostics;
using System.Diagnostics.Tracing;
using System.Text;
using Dotflame.Decoder.Model;
using Dotflame.Decoder.NetTrace.Listing;
using Microsoft.Diagnostics.NETCore.Client;
using static Dotflame.Decoder.Tests.Support.TraceBuilder;

namespace Dotflame.Decoder.Tests;

public sealed class ListingTests
{
    private static readonly Guid Id = Guid.Parse("01234567-89ab-cdef-0123-456789abcdef");
    private static readonly DateTime Noon = new(2025, 1, 2, 12, 0, 0, DateTimeKind.Utc);

    [EventSource(Name = "Listing-Shop")]
    private sealed class ShopSource : EventSource
    {
        [Event(1)]
        public void Scalars(bool paid, char grade, sbyte small, ushort port, long debt, ulong huge, float half, double third, Guid id, DateTime at, string note) =>
            WriteEvent(1, paid, grade, small, port, debt, huge, half, third, id, at, note);

        [Event(2)]
        public void OrderStart(int order) => WriteEvent(2, order);

        [Event(3)]
        public void OrderStop() => WriteEvent(3);

        [Event(4)]
        public void ItemStart(int order) => WriteEvent(4, order);

        [Event(5)]
        public void ItemStop() => WriteEvent(5);
    }

    [EventSource(Name = "Listing-Dynamic")]
    private sealed class DynamicSource() : EventSource(EventSourceSettings.EtwSelfDescribingEventFormat)
    {
        [Event(1)]
        public void Arrays(int[] sizes, long[] none, byte[] raw, bool last) => WriteEvent(1, sizes, none, raw, last);
    }

    [Fact]
    public async Task WhatARealEventSourceWritesIsReadBack()
    {
        const int Orders = 5000;
        using var temp = new TempFolder();
        using var shop = new ShopSource();
        using var dynamic = new DynamicSource();
        using var listener = new DiagnosticListener("Listing.SqlClient");
        EventPipeProvider[] providers =
        [
            new("System.Threading.Tasks.TplEventSource", EventLevel.Informational, 0x80),
            new(shop.Name, EventLevel.Verbose, -1),
            new(dynamic.Name, EventLevel.Verbose, -1),
            new(EventDefinition.DiagnosticSource, EventLevel.Informational, 2, new Dictionary<string, string> { ["FilterAndPayloadSpecs"] = listener.Name }),
        ];
        using (EventPipeSession session = new DiagnosticsClient(Environment.ProcessId).StartEventPipeSession(providers, requestRundown: false))
        using (FileStream file = File.Create(temp.PathOf("own.nettrace")))
        {
            Task copying = session.EventStream.CopyToAsync(file);
            shop.Scalars(true, 'é', -3, 65535, -5_000_000_000, ulong.MaxValue, 0.5f, 1.0 / 3, Id, Noon, "a=b\n<i>\u001F");
            dynamic.Write("Nested", new { Paid = true, Customer = new { Name = "Ann", Age = 40 }, Price = 1.5m });
            dynamic.Arrays([1, 2], [], [1, 255], true);
            dynamic.Write("Undescribed", new { Sizes = new[] { 1 } });
            listener.Write("Command", new { CommandText = "SELECT * FROM t WHERE name = 'Ann'", Renamed = "UPDATE t SET pin = 1234", Rows = 7 });
            for (int order = 1; order <= Orders; order++)
            {
                shop.OrderStart(order);
                shop.ItemStart(order);
                shop.ItemStop();
                shop.OrderStop();
            }
            session.Stop();
            await copying;
        }

        ILookup<string, ListedEvent> events = Listed.From(temp.PathOf("own.nettrace")).ToLookup(each => each.Name);
        Assert.Equal(
            ["paid=true", "grade=é", "small=-3", "port=65535", "debt=-5000000000", $"huge={ulong.MaxValue}", "half=0.5", $"third={1.0 / 3}", $"id={Id}", $"at={Noon:O}", "note=a=b\n<i>␟"],
            events["Scalars"].Single().Fields);
        Assert.Equal(["Paid=true", "Customer.Name=Ann", "Customer.Age=40", "Price=1.5"], events["Nested"].Single().Fields);
        Assert.Equal(["sizes=[1, 2]", "none=[]", "raw=01ff", "last=true"], events["Arrays"].Single().Fields);
        // The runtime writes no metadata for an array inside an object.
        Assert.Equal(["[bytes]=010001000000"], events["Undescribed"].Single().Fields);
        Assert.Equal(
            ["Arguments.CommandText=SELECT * FROM t WHERE name = ?", "Arguments.Renamed=UPDATE t SET pin = ?", "Arguments.Rows=7", "EventName=Command", "SourceName=Listing.SqlClient"],
            events["Event"].Single().Fields.Order(StringComparer.Ordinal));
        // The paths count up through every width of number up to two bytes.
        string[] first = events["OrderStart"].First().Activity.Split('/');
        IEnumerable<string> paths = Enumerable.Range(int.Parse(first[^2]), Orders).Select(order => $"{string.Join('/', first[..^2])}/{order}/1/");
        Assert.Equal(paths, events["ItemStart"].Select(each => each.Activity));
    }

    [Fact]
    public void RuntimeEventsHaveNamesFieldsAndStacksInTimeOrder()
    {
        ListedEvent[] events = Listed.From(new TraceBuilder()
            .Sample(1, 30, 2, 1010, 2010)
            .Runtime(91, 2, 20, new byte[] { 0 }, (short)7)
            .Runtime(2, 2, 20, 4, 1, (short)7, (short)0x0201)
            .Runtime(35, 2, 10, 1, (short)7)
            .Runtime(35, 2, 40, (short)1)
            .Runtime(999, 2, 50, 0x04030201)
            .Rundown(("Main", 1000), ("Work", 2000)).ToBytes());
        Assert.Equal(
            [
                "10 2 GCTriggered Reason=Induced ClrInstanceID=7",
                "20 2 ContentionStop ContentionFlags=0 ClrInstanceID=7",
                "20 2 GCEnd Count=4 Depth=1 ClrInstanceID=7 [more bytes]=0102",
                "30 1 ThreadSample Type=Managed",
                "40 2 GCTriggered [bytes]=0100",
                "50 2 Event 999 [bytes]=01020304",
            ],
            events[..6].Select(each => $"{each.TimeMs} {each.Thread} {each.Name} {string.Join(' ', each.Fields)}"));
        Assert.Equal(["T.Main", "T.Work"], events[3].Stack);
    }

    [Fact]
    public void EveryKnownLayoutParses()
    {
        string[] providers = ["Microsoft-Windows-DotNETRuntime", "Microsoft-Windows-DotNETRuntimeRundown"];
        Assert.All(providers, provider => Assert.Distinct(Enumerable.Range(0, 400).Select(id => KnownEvents.Find(provider, (uint)id)?.Name).OfType<string>()));
    }

    [Theory]
    [InlineData(true)]
    [InlineData(false)]
    public void Version6HasMoreTypesAndLabels(bool compressed)
    {
        byte[] fields = Fields(
            ("signed", [20]), ("unsigned", [21]), ("flag", [26]), ("code", [22, 23, 3, 0]), ("at", [16]),
            ("points", [19, 1, .. Fields(("x", [7]))]), ("near", [24, 8]), ("far", [25, 23]));
        byte[] payload = Pack(
            new byte[] { 5, 0x81, 1, 1 }, "ok\0"u8.ToArray(), (short)2025, (short)1, (short)4, (short)2, (short)3, (short)4, (short)5, (short)6,
            (short)2, (short)-1, (short)9, (short)4, (short)4, (short)41, (short)2, (short)10, (short)11, "hi"u8.ToArray());
        ListedEvent listed = Listed.From(new Version6Builder(compressed)
            .Block(8, Pack(1, 1, new byte[] { 1 }, Id.ToByteArray(), new byte[] { 4 }, 77L, new byte[] { 0x85, 1, (byte)'k', 1, (byte)'v' }))
            .Custom("Job", fields, payload).ToBytes()).Single();
        Assert.Equal(
            ["signed=-3", "unsigned=129", "flag=true", "code=ok", "at=2025-01-02T03:04:05.006", "points[0].x=-1", "points[1].x=9", "near=[10, 11]", "far=hi", "Labels.SpanId=000000000000004d", "Labels.k=v"],
            listed.Fields);
        Assert.Equal(Id.ToString(), listed.Activity);
    }

    [Fact]
    public void ALayoutThatDoesNotFitShowsBytes()
    {
        byte[] endless = [22, 22, 22, 1, 0, 0, 255, 255, 255, 255, 255, 255];
        Assert.All(new[] { Fields(("short", [7])), Fields(("long", [11])), Fields(("unknown", [99])), Fields(("endless", endless), ("rest", [9])) }, fields =>
            Assert.Equal("01000000", Listed.From(new Version6Builder(true).Custom("Job", fields, Pack(1)).ToBytes()).Single()["[bytes]"]));
    }

    [Fact]
    public void ThreadsWithoutSamplesLeaveTheIdsOfTheOthersAlone()
    {
        ListedEvent[] events = Listed.From(new Version6Builder(true).Thread(1, 10, 11, "").Thread(2, 20, 11, "").Process(2, "other").Cpu(1, 5, 1, 0x100).ToBytes());
        Assert.Equal(["20/11", "11"], events.Select(each => each.Thread));
    }

    [Fact]
    public void EventsBeyondTheLimitOfTextAreListedWithoutPayloads()
    {
        using var temp = new TempFolder();
        var trace = new TraceBuilder().Runtime(999, 1, 1, 1).Runtime(999, 1, 2, 2).Runtime(999, 1, 3, 3);
        Profile profile = Listed.Decode(temp.Write("long.nettrace", trace.ToBytes()), textBytes: 10);
        Assert.Equal(["01000000", null, null], Listed.Of(profile).Select(each => each["[bytes]"]));
        Assert.Contains("of 2 late events", profile.Warnings.Single(warning => warning.Code == "payloads-left-out").Message);
    }

    [Theory]
    [InlineData("Npgsql.Sql", "", "sql", "SELECT 'secret', 42", "SELECT ?, ?")]
    [InlineData("Microsoft.Data.SqlClient.EventSource", "", "commandText", "dbo.Find 'secret'", "dbo.Find ?")]
    [InlineData("Microsoft.Data.SqlClient.EventSource", "", "message", "Object Id 1, Text = 'SELECT 'secret', 42'", "Object Id 1, Text = ?")]
    [InlineData(EventDefinition.DiagnosticSource, "Shop", "Arguments.Tags", "[db.system, x],[db.statement, SELECT 'secret']", "[db.system, x],[db.statement, SELECT ?]")]
    [InlineData(EventDefinition.DiagnosticSource, "Shop", "Arguments.Note", "select 'a' from 2", "select 'a' from 2")]
    [InlineData("Microsoft-Extensions-Logging", "Microsoft.EntityFrameworkCore.Database.Command", "FormattedMessage",
        "Executed DbCommand (5ms) [Parameters=[@p='O'secret'], CommandType='Text', CommandTimeout='30']\nSELECT 'secret', 42",
        "Executed DbCommand (5ms) [Parameters=[?], CommandType='Text', CommandTimeout='30']\nSELECT ?, ?")]
    [InlineData("Microsoft-Extensions-Logging", "Microsoft.EntityFrameworkCore.Database.Command", "ArgumentsJson",
        """{"elapsed":"5","parameters":"@p=\u0027secret\u0027","commandText":"SELECT \u0027secret\u0027"}""",
        """{"elapsed":"5","parameters":"?","commandText":"SELECT ?"}""")]
    [InlineData("Microsoft-Extensions-Logging", "Npgsql.Command", "FormattedMessage", "Executing command: SELECT $1, 42\n  Parameters: [secret]", "Executing command: SELECT $1, ? Parameters: ?")]
    [InlineData(EventDefinition.DiagnosticSource, "Microsoft.EntityFrameworkCore", "Arguments.Expression", "Count(i => i.Name == \"secret\")", "?")]
    public void LiteralsInSqlAreMasked(string provider, string source, string name, string value, string expected)
    {
        List<FieldValue> values = [new(provider.EndsWith("Logging") ? "LoggerName" : "SourceName", source), new(name, value)];
        SqlFields.Mask(provider, values);
        Assert.Equal([source, expected], values.Select(each => each.Value));
    }

    [Fact]
    public void BytesThatMayHoldSqlAreNotShown()
    {
        ListedEvent listed = Listed.From(new Version6Builder(true).Custom("CommandStart", Fields(), Pack("'x'"), "Npgsql.Sql").ToBytes()).Single();
        Assert.Equal("8, not shown since they may hold SQL", listed["[bytes]"]);
    }

    private static byte[] Fields(params (string Name, byte[] Type)[] fields) =>
        Pack([(short)fields.Length, .. fields.Select(field => Pack((short)(1 + field.Name.Length + field.Type.Length), new[] { (byte)field.Name.Length }, Encoding.UTF8.GetBytes(field.Name), field.Type))]);
}
