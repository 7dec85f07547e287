using System.Diagnostics.Metrics;
using Microsoft.AspNetCore.Hosting;

namespace Cases.Hosting;

/// <summary>A Kestrel service with the console logger, on a free port of loopback. It prints `listening URL`.</summary>
internal abstract class ServiceCase : SteadyCase
{
    public abstract override Load[] Loads { get; }

    protected virtual void AddServices(IServiceCollection services)
    {
    }

    protected abstract void Map(WebApplication app);

    protected sealed override void Run()
    {
        WebApplicationBuilder builder = WebApplication.CreateBuilder(new WebApplicationOptions { ContentRootPath = AppContext.BaseDirectory });
        builder.WebHost.UseUrls("http://127.0.0.1:0");
        builder.Logging.AddFilter("Microsoft", LogLevel.Warning).AddFilter("System", LogLevel.Warning);
        AddServices(builder.Services);
        WebApplication app = builder.Build();
        Map(app);
        using MeterListener listener = TimeRequests();
        app.Lifetime.ApplicationStarted.Register(() => Console.WriteLine($"listening {app.Urls.Single()}"));
        app.Run();
    }

    /// <summary>From ASP.NET's metric, since a middleware would put a frame of ours into every request's stack.</summary>
    private MeterListener TimeRequests()
    {
        var listener = new MeterListener
        {
            InstrumentPublished = (instrument, subscriber) =>
            {
                if (instrument.Name == "http.server.request.duration")
                {
                    subscriber.EnableMeasurementEvents(instrument);
                }
            },
        };
        listener.SetMeasurementEventCallback<double>((_, seconds, _, _) => Work.Add(TimeSpan.FromSeconds(seconds)));
        listener.Start();
        return listener;
    }
}
