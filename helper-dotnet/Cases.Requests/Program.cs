using System.Net;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Hosting;
using Microsoft.AspNetCore.Server.Kestrel.Core;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Logging;

namespace Calls;

/// <summary>Serves on loopback, asks itself for each route, and ends. With --wait true it reads a line before and after, and with --scenario it has only the routes of that one.</summary>
internal static partial class Program
{
    /// <summary>The tests search a recording for this.</summary>
    public const string Secret = "hunter2";

    private static readonly HttpClient Client = new();

    /// <summary>What the clients do, given the addresses for HTTP/1 and HTTP/2.</summary>
    private static readonly List<Func<string, string, Task>> Visits = [];

    public static async Task Main(string[] args)
    {
        WebApplicationBuilder builder = WebApplication.CreateBuilder(args);
        builder.Logging.ClearProviders().AddEventSourceLogger();
        builder.WebHost.ConfigureKestrel(kestrel =>
        {
            kestrel.Listen(IPAddress.Loopback, 0);
            kestrel.Listen(IPAddress.Loopback, 0, listener => listener.Protocols = HttpProtocols.Http2);
        });
        builder.Services.AddControllers();
        builder.Services.AddSignalR();
        AddLibraries(builder);
        WebApplication app = builder.Build();
        if (app.Configuration["scenario"] is string scenario)
        {
            Visits.Add(Scenarios.Map(app, scenario));
        }
        else
        {
            MapRoutes(app);
            MapLibraries(app);
        }
        await app.StartAsync();

        bool waits = app.Configuration["wait"] == "true";
        Pause(waits, $"ready at {app.Urls.First()}");
        foreach (Func<string, string, Task> visit in Visits)
        {
            await visit(app.Urls.First(), app.Urls.Last());
        }
        if (app.Configuration["scenario"] is null)
        {
            await Jobs.RunAsync(app.Urls.First(), Client, app.Configuration["ConnectionStrings:Shop"]);
        }
        // A client has its answer before the server writes the request's stop.
        await (app.Configuration["scenario"] == "streams" ? Scenarios.UntilOnlyOneIsOpenAsync() : app.StopAsync());
        Pause(waits, "done");
    }

    static partial void AddLibraries(WebApplicationBuilder builder);

    static partial void MapLibraries(WebApplication app);

    private static void Pause(bool waits, string word)
    {
        if (waits)
        {
            Console.WriteLine(word);
            Console.ReadLine();
        }
    }

    private static void Visit(params string[] paths) => Visits.AddRange(paths.Select(path => (Func<string, string, Task>)(async (address, _) =>
    {
        using var request = new HttpRequestMessage(HttpMethod.Get, address + path);
        request.Headers.Add("Authorization", $"Bearer {Secret}");
        request.Headers.Add("baggage", $"token={Secret}");
        (await Client.SendAsync(request)).Dispose();
    })));
}
