using Workload.Service.Data;
using Workload.Service.Faulty;
using Workload.Service.Healthy;

namespace Workload.Service;

/// <summary>A web service to profile, on loopback. It prints its origin when it listens, and ends by itself.</summary>
internal static class Program
{
    private static async Task<int> Main(string[] args)
    {
        if (Options.Parse(args) is not Options options)
        {
            Console.Error.WriteLine(Options.Usage);
            return 2;
        }
        using var database = new Database(options.Postgres);
        await using WebApplication app = Build(options, database);
        await using (AsyncServiceScope scope = app.Services.CreateAsyncScope())
        {
            await scope.ServiceProvider.GetRequiredService<ShopDb>().SeedAsync();
        }
        await app.StartAsync();
        Console.WriteLine($"listening {app.Urls.First()}");
        using var end = new CancellationTokenSource(options.Duration);
        await app.WaitForShutdownAsync(end.Token);
        return 0;
    }

    private static WebApplication Build(Options options, Database database)
    {
        WebApplicationBuilder builder = WebApplication.CreateBuilder(new WebApplicationOptions { ContentRootPath = AppContext.BaseDirectory });
        builder.WebHost.UseUrls("http://127.0.0.1:0");
        builder.Logging.AddFilter("Microsoft", LogLevel.Warning).AddFilter("System", LogLevel.Warning);
        // Requests to /never would hold up the end.
        builder.Services.Configure<HostOptions>(host => host.ShutdownTimeout = TimeSpan.FromMilliseconds(200));
        builder.Services.AddDbContext<ShopDb>(database.Configure).AddMemoryCache();
        builder.Services.AddScoped<OrderService>().AddScoped<Storefront>();
        builder.Services.AddHttpClient<Supplier>(client => client.BaseAddress = options.Supplier)
            .ConfigurePrimaryHttpMessageHandler(() => new SocketsHttpHandler { UseProxy = false });

        WebApplication app = builder.Build();
        app.MapGet("/health", () => "ok");
        if (options.IsHealthy)
        {
            app.MapStorefront();
        }
        else
        {
            app.MapOrders();
        }
        return app;
    }
}
