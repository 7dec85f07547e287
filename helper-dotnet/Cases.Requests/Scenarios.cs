using System.Net;
using System.Net.WebSockets;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Http;
using Microsoft.AspNetCore.SignalR;

namespace Calls;

/// <summary>Services with one story each. A scenario maps its routes, and returns what its clients do with the two addresses.</summary>
internal static class Scenarios
{
    private static readonly HttpClient Visitor = new();
    private static readonly ClientWebSocket Staying = new();
    private static int openCount;

    public static Func<string, string, Task> Map(WebApplication app, string name) => name switch
    {
        "connections" => MapConnections(app),
        "bodies" => MapBodies(app),
        "streams" => MapStreams(app),
        "failures" => MapFailures(app),
        "pool" => MapPool(app),
        _ => throw new ArgumentException($"There is no scenario {name}."),
    };

    /// <summary>Stopping the server would close the socket that must stay open.</summary>
    public static async Task UntilOnlyOneIsOpenAsync()
    {
        do
        {
            await Task.Delay(200);
        }
        while (Volatile.Read(ref openCount) > 1);
    }

    private static async Task VisitAsync(string url, int clients, int times = 1) => await Task.WhenAll(Enumerable.Range(0, clients).Select(async _ =>
    {
        for (int time = 0; time < times; time++)
        {
            (await Visitor.GetAsync(url)).Dispose();
        }
    }));

    /// <summary>/limited has one connection for all its calls. /fresh opens one for each, slowly, and /unreachable never gets one.</summary>
    private static Func<string, string, Task> MapConnections(WebApplication app)
    {
        var limited = new HttpClient(new SocketsHttpHandler { MaxConnectionsPerServer = 1 });
        app.MapGet("/price", () => Task.Delay(50));
        app.MapGet("/limited", async (HttpRequest request) => await limited.GetStringAsync($"http://{request.Host}/price"));
        app.MapGet("/fresh", (HttpRequest request) => CallOverNewConnectionAsync(request, connects: true));
        app.MapGet("/unreachable", (HttpRequest request) => CallOverNewConnectionAsync(request, connects: false));
        return async (address, _) =>
        {
            await VisitAsync($"{address}/fresh", clients: 1, times: 2);
            await VisitAsync($"{address}/unreachable", clients: 1);
            await VisitAsync($"{address}/limited", clients: 10, times: 4);
        };
    }

    private static async Task CallOverNewConnectionAsync(HttpRequest request, bool connects)
    {
        async ValueTask<Stream> ConnectAsync(SocketsHttpConnectionContext context, CancellationToken cancellation)
        {
            await Task.Delay(100, cancellation);
            var client = connects ? new System.Net.Sockets.TcpClient() : throw new IOException();
            await client.ConnectAsync(IPAddress.Loopback, context.DnsEndPoint.Port, cancellation);
            return client.GetStream();
        }
        using var client = new HttpClient(new SocketsHttpHandler { ConnectCallback = ConnectAsync });
        await client.GetStringAsync($"http://{request.Host}/price");
    }

    /// <summary>/report sends its headers at once, and its body over 300 ms. The others read it, each in another way.</summary>
    private static Func<string, string, Task> MapBodies(WebApplication app)
    {
        var client = new HttpClient();
        app.MapGet("/report", async (HttpResponse response, bool sized = false) =>
        {
            response.ContentLength = sized ? 7 : null;
            for (int part = 0; part < 7; part++)
            {
                await Task.Delay(part == 0 ? 0 : 50);
                await response.WriteAsync("x");
            }
        });
        async Task ReadAsync(string url, Version version)
        {
            using var message = new HttpRequestMessage(HttpMethod.Get, url) { Version = version, VersionPolicy = HttpVersionPolicy.RequestVersionExact };
            using HttpResponseMessage response = await client.SendAsync(message, HttpCompletionOption.ResponseHeadersRead);
            Stream body = await response.Content.ReadAsStreamAsync();
            for (var buffer = new byte[16]; await body.ReadAsync(buffer) > 0;)
            {
            }
        }
        app.MapGet("/buffered", async () => await client.GetStringAsync($"{app.Urls.First()}/report"));
        app.MapGet("/copied", async () =>
        {
            await using Stream body = await client.GetStreamAsync($"{app.Urls.First()}/report");
            await body.CopyToAsync(Stream.Null);
        });
        app.MapGet("/read", () => ReadAsync($"{app.Urls.First()}/report?sized=true", HttpVersion.Version11));
        app.MapGet("/http2", () => ReadAsync($"{app.Urls.Last()}/report", HttpVersion.Version20));
        app.MapGet("/both", () => Task.WhenAll(Enumerable.Range(0, 2).Select(_ => ReadAsync($"{app.Urls.First()}/report", HttpVersion.Version11))));
        app.MapGet("/ignored", async () =>
        {
            using HttpResponseMessage response = await client.GetAsync($"{app.Urls.First()}/report", HttpCompletionOption.ResponseHeadersRead);
            await Task.Delay(300);
        });
        return async (address, _) =>
        {
            foreach (string path in new[] { "buffered", "copied", "read", "http2", "both", "ignored" })
            {
                await VisitAsync($"{address}/{path}", clients: 1, times: 2);
            }
        };
    }

    /// <summary>A healthy service. /graph answers plain requests too, and the socket of /stay never closes.</summary>
    private static Func<string, string, Task> MapStreams(WebApplication app)
    {
        static async Task ListenAsync(HttpContext context)
        {
            if (context.WebSockets.IsWebSocketRequest)
            {
                using WebSocket socket = await context.WebSockets.AcceptWebSocketAsync();
                while ((await socket.ReceiveAsync(new byte[16], default)).MessageType != WebSocketMessageType.Close)
                {
                }
                await socket.CloseAsync(WebSocketCloseStatus.NormalClosure, null, default);
            }
        }
        static async Task TalkAsync(string url, Version version)
        {
            using var socket = new ClientWebSocket { Options = { HttpVersion = version, HttpVersionPolicy = HttpVersionPolicy.RequestVersionExact } };
            await socket.ConnectAsync(new Uri(url.Replace("http:", "ws:")), new HttpMessageInvoker(new SocketsHttpHandler()), default);
            await Task.Delay(1000);
            await socket.CloseOutputAsync(WebSocketCloseStatus.NormalClosure, null, default);
            await socket.ReceiveAsync(new byte[256], default);
        }
        app.Use(async (context, next) =>
        {
            Interlocked.Increment(ref openCount);
            await next(context).ContinueWith(_ => Interlocked.Decrement(ref openCount), TaskScheduler.Default);
        });
        app.UseWebSockets();
        app.MapGet("/health", () => "ok");
        app.Map("/talk", ListenAsync);
        app.Map("/graph", ListenAsync);
        app.Map("/stay", ListenAsync);
        app.MapHub<News>("/news");
#if NET10_0_OR_GREATER
        static async IAsyncEnumerable<int> TickAsync()
        {
            for (int tick = 0; tick < 5; tick++)
            {
                await Task.Delay(200);
                yield return tick;
            }
        }
        app.MapGet("/ticks", () => TypedResults.ServerSentEvents(TickAsync()));
#endif
        return async (address, http2) =>
        {
            await Staying.ConnectAsync(new Uri($"{address}/stay".Replace("http:", "ws:")), default);
            await Task.WhenAll(
                TalkAsync($"{address}/talk", HttpVersion.Version11), TalkAsync($"{http2}/talk", HttpVersion.Version20), TalkAsync($"{address}/graph", HttpVersion.Version11),
                VisitAsync($"{address}/ticks", clients: 1), ListenToHubAsync($"{address}/news"));
            await Staying.SendAsync(new byte[1], WebSocketMessageType.Binary, endOfMessage: true, default);
            await VisitAsync($"{address}/health", clients: 1, times: 20);
            await VisitAsync($"{address}/graph", clients: 1, times: 3);
        };
    }

    /// <summary>Over server-sent events, which have no status of their own.</summary>
    private static async Task ListenToHubAsync(string url)
    {
        using HttpResponseMessage agreed = await Visitor.PostAsync($"{url}/negotiate", null);
        string? id = (string?)System.Text.Json.Nodes.JsonNode.Parse(await agreed.Content.ReadAsStringAsync())?["connectionId"];
        using var client = new HttpClient(new SocketsHttpHandler { MaxResponseDrainSize = 0, ResponseDrainTimeout = TimeSpan.Zero });
        client.DefaultRequestHeaders.Add("Accept", "text/event-stream");
        using HttpResponseMessage events = await client.GetAsync($"{url}?id={id}", HttpCompletionOption.ResponseHeadersRead);
        await Task.Delay(1000);
    }

    /// <summary>Of ten invoices, three fail before an await and two after it, one is refused and one is missing. Each catches an exception first.</summary>
    private static Func<string, string, Task> MapFailures(WebApplication app)
    {
        app.MapGet("/invoices/{number}", async (int number) =>
        {
            Invoices.TryCache();
            if (number < 3)
            {
                Invoices.Parse(Program.Secret);
            }
            await Invoices.LoadAsync(number);
            return Results.StatusCode(number == 5 ? 503 : number == 6 ? 404 : 200);
        });
        return async (address, _) =>
        {
            for (int number = 0; number < 10; number++)
            {
                await VisitAsync($"{address}/invoices/{number}", clients: 1);
            }
        };
    }

    /// <summary>Its clients must be in another process, or they would wait for the same threads.</summary>
    private static Func<string, string, Task> MapPool(WebApplication app)
    {
        ThreadPool.SetMinThreads(2, 2);
        ThreadPool.SetMaxThreads(2, 2);
        app.MapGet("/blocking", () => Thread.Sleep(20));
        return (_, _) => Task.CompletedTask;
    }
}

internal sealed class News : Hub;
