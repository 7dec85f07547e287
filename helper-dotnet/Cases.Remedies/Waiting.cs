using System.Diagnostics;
using System.Net;
using System.Net.Mail;
using System.Net.Sockets;
namespace Cases.Remedies;

internal sealed class CallUnderLock() : Worker(threads: 8)
{
    private readonly Lock gate = new();
    private readonly Lazy<HttpClient> upstream = new(Dependencies.NewHttpClient);

    public override Truth Truth => new("A lock is held during a remote call.", ["CallUnderLock.FetchRate"]);

    protected override void Step(int number)
    {
        int rate = Remedy.IsFollowed ? FetchRate() : 0;
        lock (gate)
        {
            Remedy.Compute(Remedy.IsFollowed ? rate : FetchRate());
        }
    }

    private int FetchRate()
    {
        using HttpResponseMessage response = upstream.Value.Send(new(HttpMethod.Get, "/slow?ms=5"));
        return (int)response.StatusCode;
    }
}

internal sealed class TimerHoldsLock : Service
{
    private readonly object gate = new();
    private double rate;

    public override Truth Truth => new("A timer holds the lock of a table for a moment each second.", ["TimerHoldsLock.Reload"]);

    public override Load[] Loads => [new("/rate", Clients: 2, PauseMs: 2)];

    protected override void Map(WebApplication app)
    {
        var timer = new Timer(_ => Reload(), null, 0, 1000);
        app.Lifetime.ApplicationStopping.Register(timer.Dispose);
        app.MapGet("/rate", ReadRate);
    }

    private double ReadRate()
    {
        lock (gate)
        {
            return rate;
        }
    }

    private void Reload()
    {
        lock (gate)
        {
            Thread.Sleep(200);
            rate++;
        }
    }
}

internal sealed class CallUnderSemaphore : Service
{
    private readonly SemaphoreSlim gate = new(1);

    public override Truth Truth => new("A semaphore is held across an awaited call.", ["CallUnderSemaphore.BookAsync"]);

    public override Load[] Loads => [new("/book", Clients: 8)];

    protected override void Map(WebApplication app) => app.MapGet("/book", BookAsync);

    private async Task<string> BookAsync()
    {
        string? seat = Remedy.IsFollowed ? await Upstream.GetStringAsync("/slow?ms=10") : null;
        await gate.WaitAsync();
        try
        {
            return seat ?? await Upstream.GetStringAsync("/slow?ms=10");
        }
        finally
        {
            gate.Release();
        }
    }
}

internal sealed class BlockOnTask : Service
{
    public override Truth Truth => new("Each request blocks a pool thread on a task.", ["BlockOnTask.QuoteAsync"]);

    public override Load[] Loads => [new("/quote", Clients: 100)];

    protected override void Map(WebApplication app)
    {
        // An unlimited pool grows out of it in a minute, and then the fault costs only threads.
        ThreadPool.SetMaxThreads(Environment.ProcessorCount + 8, 1000);
        app.MapGet("/quote", QuoteAsync);
    }

    private static async Task<string> QuoteAsync()
    {
        Task answer = Remedy.IsFollowed ? Task.Delay(50) : Task.Factory.StartNew(() => Thread.Sleep(50), TaskCreationOptions.LongRunning);
        if (!Remedy.IsFollowed)
        {
            answer.Wait();
        }
        await answer;
        return "quoted";
    }
}

internal sealed class SleepInRequest : Service
{
    public override Truth Truth => new("Each request sleeps on a pool thread.", ["SleepInRequest.ThrottleAsync"]);

    public override Load[] Loads => [new("/export", Clients: 100)];

    protected override void Map(WebApplication app) => app.MapGet("/export", ThrottleAsync);

    private static async Task<string> ThrottleAsync()
    {
        if (Remedy.IsFollowed)
        {
            await Task.Delay(50);
        }
        else
        {
            Thread.Sleep(50);
        }
        return "exported";
    }
}

internal sealed class CallForEachItem : Service
{
    public override Truth Truth => new("Each line of a basket is priced by a call of its own.", ["CallForEachItem.PriceAsync"]);

    public override Load[] Loads => [new("/basket", Clients: 2, PauseMs: 5)];

    protected override void Map(WebApplication app) => app.MapGet("/basket", PriceAsync);

    private static async Task<int> PriceAsync()
    {
        int total = 0;
        foreach (int[] items in Enumerable.Range(0, 20).Chunk(Remedy.IsFollowed ? 20 : 1))
        {
            total += (await Upstream.GetStringAsync($"/slow?ms=2&items={string.Join(',', items)}")).Length;
        }
        return total;
    }
}

internal sealed class FewConnections : Service
{
    private readonly Lazy<HttpClient> upstream = new(() =>
        new(new SocketsHttpHandler { UseProxy = false, MaxConnectionsPerServer = Remedy.IsFollowed ? 20 : 2 }) { BaseAddress = Dependencies.Http });

    public override Truth Truth => new("Twenty callers share two connections.", ["FewConnections.DescribeAsync"]);

    public override Load[] Loads => [new("/article", Clients: 20)];

    protected override void Map(WebApplication app) => app.MapGet("/article", DescribeAsync);

    private async Task<int> DescribeAsync() => (await upstream.Value.GetStringAsync("/slow?ms=30")).Length;
}

internal sealed class RetryOnRefusal : Service
{
    public override Truth Truth => new("An ordinary 404 is asked for three times, with a pause after each.", ["RetryOnRefusal.FindAsync"]);

    public override Load[] Loads => [new("/notice", Clients: 4)];

    protected override void Map(WebApplication app) => app.MapGet("/notice", FindAsync);

    private static async Task<int> FindAsync()
    {
        int attempt = 0;
        for (; attempt < 3 && !(await Upstream.GetAsync("/missing")).IsSuccessStatusCode; attempt++)
        {
            await Task.Delay(50);
        }
        return attempt;
    }
}

/// <summary>There is no advice to give: what fails lies elsewhere.</summary>
internal sealed class RetryWithPause : Worker
{
    public override Truth Truth => new("Two attempts in three fail, and each is followed by a pause.", ["RetryWithPause.Step"]);

    protected override void Step(int number)
    {
        for (int attempt = 1; ; attempt++)
        {
            try
            {
                Remedy.Compute(attempt < 3 ? throw new TimeoutException() : 500_000);
                return;
            }
            catch (TimeoutException)
            {
                Thread.Sleep(10 * attempt);
            }
        }
    }
}

/// <summary>There is no advice to give: what is slow lies elsewhere.</summary>
internal sealed class AwaitMail : SteadyCase
{
    public override Truth Truth => new("A worker without requests awaits a slow mail server.", ["AwaitMail.DeliverAsync"]);

    protected override TimeSpan LongestWarmUp => TimeSpan.FromSeconds(2);

    protected override void Run()
    {
        var server = new TcpListener(IPAddress.Loopback, 0);
        server.Start();
        _ = AnswerAsync(server);
        _ = DeliverAsync(((IPEndPoint)server.LocalEndpoint).Port);
        Thread.Sleep(Timeout.Infinite);
    }

    private async Task DeliverAsync(int port)
    {
        using var client = new SmtpClient("127.0.0.1", port);
        while (true)
        {
            using Tally.Timing timing = Work.Time();
            await client.SendMailAsync("shop@example.com", "buyer@example.com", "Receipt", "Thanks");
        }
    }

    /// <summary>Its own awaits, for the next line and for a delay, are rest.</summary>
    private static async Task AnswerAsync(TcpListener server)
    {
        NetworkStream stream = (await server.AcceptTcpClientAsync()).GetStream();
        var lines = new StreamReader(stream);
        for (string? line = "220"; line is not null; line = await lines.ReadLineAsync())
        {
            if (line is "220" or "." or "DATA" or ['E', 'H', 'L', 'O', ..] or ['M', 'A', 'I', 'L', ..] or ['R', 'C', 'P', 'T', ..])
            {
                // The client awaits every answer but the last, for which it blocks.
                await Task.Delay(line == "." ? 0 : 50);
                stream.Write(line == "220" ? "220 hello\r\n"u8 : line == "DATA" ? "354 go on\r\n"u8 : "250 done\r\n"u8);
            }
        }
    }
}

internal sealed class UnreadOutput : Service
{
    public override Truth Truth => new("A child fills the pipe that its parent reads only after the child's end.", ["UnreadOutput.Convert"]);

    public override Load[] Loads => [new("/convert", Clients: 2)];

    protected override void Map(WebApplication app) => app.MapGet("/convert", Convert);

    private string Convert()
    {
        // Only a program that makes progress counts as warm.
        using Process child = Process.Start(new ProcessStartInfo("seq", IsWarm ? "100000" : "10") { RedirectStandardOutput = true })!;
        string output = Remedy.IsFollowed ? child.StandardOutput.ReadToEnd() : "";
        child.WaitForExit();
        return (output + child.StandardOutput.ReadToEnd())[..1];
    }
}
