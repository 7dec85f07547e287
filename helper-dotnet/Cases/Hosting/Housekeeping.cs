using System.Collections.Concurrent;

namespace Cases.Hosting;

/// <summary>What most programs have beside their work: a timer, a consumer that is nearly always idle, and a console logger.</summary>
internal sealed class Housekeeping : IDisposable
{
    private readonly ILoggerFactory loggers = LoggerFactory.Create(logging => logging.AddConsole());
    private readonly BlockingCollection<string> notices = [];
    private readonly Timer heartbeat;

    public Housekeeping()
    {
        Threads.Start("Notices", WriteNotices);
        heartbeat = new Timer(_ => notices.Add($"The heap holds {GC.GetTotalMemory(false)} bytes"), null, 0, 500);
    }

    public void Dispose()
    {
        heartbeat.Dispose();
        loggers.Dispose();
    }

    private void WriteNotices()
    {
        ILogger logger = loggers.CreateLogger<Housekeeping>();
        foreach (string notice in notices.GetConsumingEnumerable())
        {
            logger.LogInformation("{Notice}", notice);
        }
    }
}
