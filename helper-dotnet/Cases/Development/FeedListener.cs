using System.Net.Sockets;
using System.Threading.Channels;

namespace Cases.Development;

/// <summary>A hosted worker whose own thread waits on a socket for a broker's next message, as messaging clients do.</summary>
internal sealed class FeedListener : SteadyCase
{
    public override Truth Truth => Truth.Healthy;

    protected override void Run()
    {
        var messages = Channel.CreateBounded<string>(new BoundedChannelOptions(1000) { FullMode = BoundedChannelFullMode.DropOldest });
        HostApplicationBuilder builder = Host.CreateApplicationBuilder(new HostApplicationBuilderSettings { ContentRootPath = AppContext.BaseDirectory });
        builder.Services.AddHostedService(services => new FeedProjector(messages.Reader, Work, services.GetRequiredService<ILogger<FeedProjector>>()));
        Threads.Start("Subscription", () => Subscribe(messages.Writer));
        builder.Build().Run();
    }

    private static void Subscribe(ChannelWriter<string> messages)
    {
        using var client = new TcpClient(AddressFamily.InterNetwork) { NoDelay = true };
        client.Connect(Dependencies.Lines);
        using var reader = new StreamReader(client.GetStream());
        using var writer = new StreamWriter(client.GetStream()) { AutoFlush = true };
        for (long offset = 0; ; offset++)
        {
            writer.WriteLine($"20 topic-{offset % 8} {offset}");
            messages.TryWrite(reader.ReadLine() ?? throw new IOException("The broker closed the connection."));
        }
    }
}

internal sealed class FeedProjector(ChannelReader<string> messages, Tally work, ILogger<FeedProjector> logger) : BackgroundService
{
    private readonly Dictionary<string, long> offsets = [];

    protected override async Task ExecuteAsync(CancellationToken stoppingToken)
    {
        await foreach (string message in messages.ReadAllAsync(stoppingToken))
        {
            using (work.Time())
            {
                string[] words = message.Split(' ');
                long offset = offsets[words[1]] = long.Parse(words[2]);
                if (offset % 50 == 0)
                {
                    logger.LogInformation("Reached offset {Offset}", offset);
                }
            }
        }
    }
}
