using System.Threading.Channels;

namespace Incidents;

/// <summary>Queues, idle readers, and cycles that something ends. None is a deadlock.</summary>
internal static class LongWaits
{
    private static readonly TimeSpan Hour = TimeSpan.FromHours(1);
    private static readonly Channel<int> Outbox = Channel.CreateBounded<int>(1), Inbox = Channel.CreateUnbounded<int>();
    private static readonly SemaphoreSlim Exports = new(2, 2);
    private static readonly TaskCompletionSource Connected = new();

    public static void Run()
    {
        Task[] work =
        [
            .. Enumerable.Range(0, 16).Select(SendAsync),
            .. Enumerable.Range(0, 11).Select(_ => ListenAsync()),
            GreetAsync(),
            ExportTwiceAsync(),
            .. Enumerable.Range(0, 5).Select(_ => ExportAsync()),
            ReenterAsync(gate => gate.WaitAsync(Hour)),
            ReenterAsync(gate => gate.WaitAsync(new CancellationTokenSource(Hour).Token)),
            ReenterAsync(gate => Task.WhenAny(EnterAsync(gate), Stage.Never)),
            ReenterAsync(gate => EnterAsync(gate).WaitAsync(Hour)),
        ];
        Stage.Start("Window", () => new Mailbox().Serve(() => YieldAsync().Wait(Hour)));
        Stage.Start("Idle window", () => new Mailbox().Serve(() => _ = YieldAsync()));
        Stage.Start("Upgrader", ReadThenWrite);
        Stage.Stay();
        GC.KeepAlive(work);
    }

    private static async Task SendAsync(int letter) => await Outbox.Writer.WriteAsync(letter);

    private static async Task GreetAsync() => await Connected.Task;

    private static async Task ListenAsync()
    {
        await foreach (int letter in Inbox.Reader.ReadAllAsync())
        {
            Console.WriteLine(letter);
        }
    }

    /// <summary>It holds one permit and waits for the other, whose holder may yet give it up.</summary>
    private static async Task ExportTwiceAsync()
    {
        await Exports.WaitAsync();
        _ = ExportAsync();
        await ExportAsync();
        Exports.Release();
    }

    private static async Task ExportAsync()
    {
        await Exports.WaitAsync();
        try
        {
            await Stage.Never;
        }
        finally
        {
            Exports.Release();
        }
    }

    private static async Task ReenterAsync(Func<SemaphoreSlim, Task> enter)
    {
        var gate = new SemaphoreSlim(1, 1);
        await gate.WaitAsync();
        await enter(gate);
        gate.Release();
    }

    private static async Task EnterAsync(SemaphoreSlim gate) => await gate.WaitAsync();

    private static async Task YieldAsync()
    {
        var reply = new TaskCompletionSource();
        SynchronizationContext.Current!.Post(_ => reply.SetResult(), null);
        await Task.Yield();
        await reply.Task;
    }

    private static void ReadThenWrite()
    {
        var table = new ReaderWriterLockSlim();
        table.EnterReadLock();
        Stage.Start("Writer", () => table.TryEnterWriteLock(Hour)).Join();
    }
}
