using System.Net;
using System.Net.Sockets;

namespace Incidents;

/// <summary>A response that is never read keeps the only connection.</summary>
internal static class KeptResponse
{
    public static void Run()
    {
        using var server = new TcpListener(IPAddress.Loopback, 0);
        server.Start();
        using var client = new HttpClient(new SocketsHttpHandler { MaxConnectionsPerServer = 1, UseProxy = false })
        {
            BaseAddress = new Uri($"http://{server.LocalEndpoint}"),
            Timeout = Timeout.InfiniteTimeSpan,
        };
        Task<HttpResponseMessage> first = QuoteAsync(client);
        using Socket connection = server.AcceptSocket();
        connection.Receive(new byte[1000]);
        connection.Send("HTTP/1.1 503 Busy\r\nContent-Length: 4\r\n\r\nbusy"u8);
        first.Wait();
        Task[] others = [.. Enumerable.Range(0, 12).Select(_ => QuoteAsync(client))];
        Stage.Stay();
        GC.KeepAlive((first, others));
    }

    private static async Task<HttpResponseMessage> QuoteAsync(HttpClient client) => await client.GetAsync("/", HttpCompletionOption.ResponseHeadersRead);
}
