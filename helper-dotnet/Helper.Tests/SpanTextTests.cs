using Dotflame.Decoder.Capture;
using Dotflame.Decoder.NetTrace.Spans;
using static Dotflame.Decoder.Tests.Support.SpanTrace;
using static Dotflame.Decoder.Tests.Support.TraceBuilder;

namespace Dotflame.Decoder.Tests;

/// <summary>What is masked, grouped and left out of a recording.</summary>
public sealed class SpanTextTests
{
    [Theory]
    [InlineData("SELECT 'it''s', N'é', x'1F', U&'a', ''", "SELECT ?, ?, ?, ?, ?")]
    [InlineData(@"SELECT E'a\'b', 'c\\', t1.c2", "SELECT ?, ?, t1.c2")]
    [InlineData("SELECT $$a'b$$, $t$ $$ x $t$, $1, $2::int, $9.99", "SELECT ?, ?, $1, $2::int, ?")]
    [InlineData("SELECT 1, -2.5, .5, 1e-9, 0xFF, 1_000, @p0, :id1", "SELECT ?, -?, ?, ?, ?, ?, @p0, :id1")]
    [InlineData("-- user 'ann\nSELECT a /* 1 /* 2 */ 3 */ FROM\r\n\t#t1 # 4", "SELECT a FROM #t1")]
    [InlineData("""SELECT "a'1", [Order 2], `b 3` FROM t WHERE c = 'x'""", """SELECT "a'1", [Order 2], `b 3` FROM t WHERE c = ?""")]
    [InlineData("SELECT ARRAY[1, 2], ARRAY[lower('a]')], q'[it's]'", "SELECT ARRAY[?, ?], ARRAY[lower(?)], ?")]
    [InlineData("SELECT [o'clock], 'x', 'y'", "SELECT [o'clock], ?, ?")]
    [InlineData("a IN (1, -2,'x') OR b in(@b1, @b2) OR c IN (SELECT 1)", "a IN (?) OR b in (?) OR c IN (SELECT ?)")]
    [InlineData("INSERT INTO t VALUES (1, 'a'), (2, 'b'),(3, 'c')", "INSERT INTO t VALUES (?, ?)")]
    [InlineData(@"a LIKE @p ESCAPE N'\' AND b = 'x'", "a LIKE @p ESCAPE ? AND b = ?")]
    [InlineData(@"a = 'O\'Brien' AND b = 'x'", "a = ?")]
    [InlineData(@"a = 'C:\' AND b = 'x'", "a = ?")]
    [InlineData("a = 'cut sho", "a = ?")]
    [InlineData("a = $$cut sho", "a = ?")]
    public void LiteralsAreMasked(string sql, string masked)
    {
        Assert.Equal(masked, SqlText.Mask(sql));
        Assert.Equal(masked, SqlText.Mask(masked));
    }

    [Fact]
    public void NoTextMakesTheMaskingOrGroupingThrow()
    {
        const string Signs = "'\"`[]()$\\/*-#.,?@eEnNqQU&1 \n{}%;";
        var random = new Random(1);
        for (int round = 0; round < 50_000; round++)
        {
            string text = random.GetString(Signs, random.Next(10));
            Assert.DoesNotContain("\n ", SqlText.Mask(text.Replace("\"", "").Replace("`", "").Replace("[", "")));
            Assert.NotNull(SqlText.Mask(text));
            Assert.StartsWith("/", UrlPaths.GroupIds(text));
            Assert.StartsWith("/", UrlPaths.Template(text, $"[a, {random.GetString(Signs, 2)}],[b, {text[(text.Length / 2)..]}]"));
        }
    }

    [Theory]
    [InlineData("", "/")]
    [InlineData("/orders/42/lines/-7/", "/orders/{id}/lines/{id}")]
    [InlineData("/a/3f2504e0-4f89-11d3-9a0c-0305e82c3301/507f1f77bcf86cd799439011", "/a/{id}/{id}")]
    [InlineData("/a/2024-01-31/ORD-20931/ann@example.com/01ARZ3NDEKTSV4RRFFQ69G5FAV", "/a/{id}/{id}/{id}/{id}")]
    [InlineData("/img/12.png;jsessionid=9", "/img/{id}.png")]
    [InlineData("/v1/oauth2/sha256/facade/feedback", "/v1/oauth2/sha256/facade/feedback")]
    [InlineData("/shop.v2024.Shipping/Track", "/shop.v2024.Shipping/Track")]
    public void ObviousIdsAreGrouped(string path, string grouped) => Assert.Equal(grouped, UrlPaths.GroupIds(path));

    [Theory]
    [InlineData("/api/v1.0/orders/42/line-items/GetPDF/swagger.json", null)]
    [InlineData("/opentelemetry.proto.collector.trace.v1.TraceService/Export", null)]
    [InlineData("/.well-known/openid-configuration/_search/$metadata/WeatherForecast/getUserById/API/bücher/", null)]
    [InlineData("/verify/482913/ann@example.com?code=1", "/verify/{id}/{id}")]
    [InlineData("/hooks/T04ABCD/xKqPzLmWnRtYbVcD/sk_live_51Hx9/hunter2/TOPSECRET/qwhdkzmxnvbr", "/hooks/{id}/{id}/{id}/{id}/{id}/{id}")]
    [InlineData("https://ann:pw@bot.example:8443/bot123456:AAHdqTcv/getMe#a", "https://bot.example:8443/{id}/getMe")]
    public void OnlyWordsAndShortNumbersAreKept(string address, string? kept) => Assert.Equal(kept ?? address, UrlPaths.WithoutSecrets(address).ToString());

    [Theory]
    [InlineData("/npgsql/x9k2m4p7q1", "[code, x9k2m4p7q1]", "/npgsql/{id}")]
    [InlineData("/b2b2c/pre-x9k2m4p7q1/a/q7w3e9r1t5", "[code, x9k2m4p7q1],[rest, a/q7w3e9r1t5]", "/b2b2c/{id}/a/{id}")]
    public void ARoutesOwnTextIsKept(string path, string values, string kept) => Assert.Equal(kept, UrlPaths.RoutedWithoutSecrets(path, values));

    [Theory]
    [InlineData("0123456789abcdef", 16)]
    [InlineData("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 16)]
    [InlineData("abcdefghijklmnopqrstuvwxyz0123456789", 24)]
    [InlineData("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz", 32)]
    [InlineData("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_", 22)]
    public void RandomTokensAreNotKept(string alphabet, int length)
    {
        var random = new Random(1);
        int kept = Enumerable.Range(0, 5000).Count(_ => UrlPaths.WithoutSecrets($"/{random.GetString(alphabet, length)}") is not "/{id}");
        Assert.InRange(kept, 0, 4);
    }

    [Theory]
    [InlineData("/reports/2024", "", "/reports/2024")]
    [InlineData("/a/1/b/1", "[x, 1],[y, 1]", "/a/{x}/b/{y}")]
    [InlineData("/orders/orders", "[id, orders]", "/orders/{id}")]
    [InlineData("/a/1/2", "[second, 2],[first, 1]", "/a/{first}/{second}")]
    [InlineData("/Shop/Edit/5", "[controller, Shop],[action, Edit],[id, 5]", "/Shop/Edit/{id}")]
    [InlineData("/Orders/5", "[page, /Orders],[id, 5]", "/Orders/{id}")]
    [InlineData("/list/3", "[page, 3]", "/list/{page}")]
    [InlineData("/v1/list", "[version, 1],[sort, is],[rest, ]", "/v{version}/list")]
    [InlineData("/files/a/b/", "[path, a/b/]", "/files/{path}")]
    public void RouteValuesGiveTheTemplate(string path, string values, string template) => Assert.Equal(template, UrlPaths.Template(path, values));

    [Theory]
    [InlineData(@"C:\Program Files\dotnet\dotnet.exe C:\Shop.dll --key a", @"C:\Program Files\dotnet\dotnet.exe C:\Shop.dll")]
    [InlineData("\"/my apps/Shop\" Password=a b", "\"/my apps/Shop\"")]
    [InlineData("/Shop/Shop a", "/Shop/Shop")]
    public void TheRecorderKeepsNoArguments(string commandLine, string kept) =>
        Assert.Equal(Pack(kept, "Linux"), Redact("Microsoft-DotNETCore-EventPipe", 1, "ProcessInfo", Pack(commandLine, "Linux")));

    [Fact]
    public void TheRecorderTakesOutWhatOlderRuntimesAndOtherToolsAdd()
    {
        Assert.Equal(Pack("http", "dep", 80, "/a", 7), Redact("System.Net.Http", 1, "RequestStart", Pack("http", "dep", 80, "/a?key=1", 7)));
        Assert.Equal(Pack(""), Redact("System.Net.Http", 16, "Redirect", Pack("http://ann:a@dep/?key=1")));
        Assert.Equal(Pack("SELECT ?"), Redact("Npgsql.Sql", 165, "CommandStart", Pack("SELECT 'a", "b'")));
        Assert.Equal(
            BridgePayload("Shop", "GET /a", "SpanId", "1", "QueryString", "", "CommandText", "SELECT ?", "Status", "Ok"),
            Redact(Bridge, 9, "ActivityStop", BridgePayload("Shop", "GET /a?key=1", "SpanId", "1", "QueryString", "?key=1", "CommandText", "SELECT 1", "Status", "Ok")));
    }

    [Fact]
    public void AZeroInsideAValueLetsNothingAfterItThrough() => Assert.Equal(
        BridgePayload("Shop", "Command", "CommandId", "1", "CommandText", "SELECT ?"),
        Redact(Bridge, 9, "Event", BridgePayload("Shop", "Command", "CommandId", "1", "CommandText", "SELECT 'a\0b'")));

    private static byte[]? Redact(string provider, uint eventId, string name, byte[] payload) => new Redactor().RuleFor(provider, eventId, name)!(payload);
}
