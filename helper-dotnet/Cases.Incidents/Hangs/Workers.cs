using System.Collections.Concurrent;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Hosting;

namespace Incidents;

/// <summary>Work that has stopped without a cycle: a stuck consumer, a dead task, a dead service, and a service that does not stop.</summary>
internal static class Workers
{
    private static readonly BlockingCollection<int> Lines = new(1), Jobs = [];

    public static void Run()
    {
        Stage.Start("Sink", Drain);
        for (int writer = 0; writer < 4; writer++)
        {
            Stage.Start("Writer", Write);
        }
        Stage.Start("Idle", () => Jobs.Take());
        Stage.Start("Poller", () => Jobs.TryTake(out _, TimeSpan.FromHours(1)));
        Task[] tasks = [SyncAsync(), SeenAsync()];
        GC.KeepAlive(tasks[1].Exception);

        HostApplicationBuilder builder = Host.CreateEmptyApplicationBuilder(null);
        builder.Services.AddHostedService<Mailer>().AddHostedService<Flusher>().Configure<HostOptions>(options =>
            (options.BackgroundServiceExceptionBehavior, options.ShutdownTimeout) = (BackgroundServiceExceptionBehavior.Ignore, Timeout.InfiniteTimeSpan));
        IHost host = builder.Build();
        host.Start();
        Task.WhenAny(host.Services.GetServices<IHostedService>().OfType<Mailer>().Single().ExecuteTask!).Wait();
        Task stopping = host.StopAsync();
        Stage.Stay();
        GC.KeepAlive((tasks, host, stopping));
    }

    private static void Drain()
    {
        foreach (int line in Lines.GetConsumingEnumerable())
        {
            Thread.Sleep(Timeout.Infinite);
        }
    }

    private static void Write()
    {
        while (true)
        {
            Lines.Add(1);
        }
    }

    private static async Task SyncAsync()
    {
        await Task.CompletedTask;
        throw new TimeoutException();
    }

    private static async Task SeenAsync()
    {
        await Task.CompletedTask;
        throw new FormatException();
    }

    private sealed class Mailer : BackgroundService
    {
        protected override async Task ExecuteAsync(CancellationToken stoppingToken)
        {
            await Task.Delay(100, stoppingToken);
            throw new KeyNotFoundException();
        }
    }

    private sealed class Flusher : IHostedService
    {
        private readonly TaskCompletionSource drained = new();

        public Task StartAsync(CancellationToken cancellationToken) => Task.CompletedTask;

        public async Task StopAsync(CancellationToken cancellationToken) => await drained.Task;
    }
}
