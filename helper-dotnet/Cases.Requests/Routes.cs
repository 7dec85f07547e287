using System.Diagnostics;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Http;
using Microsoft.AspNetCore.Mvc;
using Microsoft.Extensions.Logging;

namespace Calls;

internal static partial class Program
{
    private static readonly DiagnosticListener SqlClientStandIn = new("SqlClientDiagnosticListener");

    private static void MapRoutes(WebApplication app)
    {
        app.MapControllers();
        app.MapGet("/orders/{orderId:int}", (int orderId) => orderId);
        app.MapGet("/users/{name}/files/{**path}", (string name, string path) => name + path);
        app.MapGet("/parse", (string text) => int.Parse(text));
        app.MapGet("/busy", (ILoggerFactory loggers) =>
        {
            loggers.CreateLogger("Shop").LogWarning(new TimeoutException(Secret), "No connection for {Connection}", Secret);
            return Results.StatusCode(503);
        });
        Visit("/orders/1", $"/Orders/22/?token={Secret}", "/users/ann/files/a/b.txt", $"/users/users/files/{Secret}", "/api/v2/stock/pen.json");
        Visit($"/parse?text={Secret}", "/busy", "/wp-admin", "/.env");

        app.MapGet("/slow", (int ms) => Task.Delay(ms));
        app.MapGet("/moved", () => Results.Redirect($"/slow?ms=1&key={Secret}"));
        app.MapGet("/parallel", (HttpRequest request) => Task.WhenAll(Enumerable.Range(0, 3).Select(_ => Client.GetAsync($"http://{request.Host}/slow?ms=50&key={Secret}"))));
        app.MapGet("/redirected", (HttpRequest request) => Client.GetStringAsync($"http://ann:{Secret}@{request.Host}/moved#{Secret}"));
        app.MapGet("/refused", (HttpRequest request) => new HttpClient(new Refusing()).PostAsync($"http://{request.Host}/pay/{Secret}?key={Secret}", null));
        app.MapGet("/signed", (HttpRequest request) => new HttpClient(new Signing()).GetStringAsync($"http://{request.Host}/slow?ms=50"));
        app.MapGet("/priced", Jobs.PriceAsync);
        app.MapGet("/command", RunCommandAsync);
        Visit("/parallel", "/redirected", "/refused", "/signed", "/priced", "/command");

        // .NET 10 gives a request's calls from the eleventh on one activity id.
        app.MapGet("/many", async (HttpRequest request) =>
        {
            for (int call = 1; call <= 13; call++)
            {
                await Client.GetStringAsync($"http://{request.Host}/{(call == 12 ? "slow?ms=100" : "orders/1")}");
            }
            await Task.WhenAll(Enumerable.Range(0, 2).Select(_ => Client.GetAsync($"http://{request.Host}/slow?ms=500")));
        });
        Visit("/many");
    }

    /// <summary>Writes what SqlClient does for a command that succeeds, which the real one cannot without a server.</summary>
    private static async Task RunCommandAsync()
    {
        var command = new { OperationId = Guid.NewGuid(), Command = new { CommandText = $"SELECT Id FROM Users WHERE Password = N'{Secret}'", Parameters = Secret } };
        SqlClientStandIn.Write("Microsoft.Data.SqlClient.WriteCommandBefore", command);
        await Task.Delay(20);
        SqlClientStandIn.Write("Microsoft.Data.SqlClient.WriteCommandAfter", command);
    }

    private sealed class Refusing : HttpMessageHandler
    {
        protected override Task<HttpResponseMessage> SendAsync(HttpRequestMessage request, CancellationToken cancellation) =>
            throw new HttpRequestException($"{request.RequestUri} was refused");
    }

    /// <summary>Makes a call inside a call, as a handler that fetches a token does.</summary>
    private sealed class Signing() : DelegatingHandler(new SocketsHttpHandler())
    {
        protected override async Task<HttpResponseMessage> SendAsync(HttpRequestMessage request, CancellationToken cancellation)
        {
            await Client.GetStringAsync(new Uri(request.RequestUri!, "/orders/5"), cancellation);
            return await base.SendAsync(request, cancellation);
        }
    }
}

[ApiController]
public sealed class StockController : ControllerBase
{
    [HttpGet("api/v{version}/[controller]/{item}.{format}")]
    public string Get(string item) => item;
}
