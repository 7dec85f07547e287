using System.Threading.Channels;

namespace Incidents;

/// <summary>Deadlocks that hold no thread, or only one that waits for them.</summary>
internal static class AsyncDeadlocks
{
    private static readonly TaskCompletionSource Go = new();

    public static void Run()
    {
        var (from, to, cache, crawler, catalog) = (new Account(), new Account(), new Cache<string>(), new Crawler(), new Catalog());
        Task[] transfers = [Account.TransferAsync(from, to), Account.TransferAsync(to, from)];
        Task[] work = [cache.RefreshAsync(), crawler.CrawlAsync(), catalog.Loading = catalog.LoadAsync(), .. Enumerable.Range(0, 12).Select(_ => from.ReadAsync())];
        Go.SetResult();
        Stage.Start("Batch", () => Task.WaitAll(transfers));
        Stage.Stay();
        GC.KeepAlive(work);
    }

    private sealed class Account
    {
        private readonly SemaphoreSlim gate = new(1, 1);

        public static async Task TransferAsync(Account from, Account to)
        {
            await from.gate.WaitAsync();
            try
            {
                await Go.Task;
                await to.gate.WaitAsync();
                to.gate.Release();
            }
            finally
            {
                from.gate.Release();
            }
        }

        /// <summary>It waits inside the block that releases, and holds nothing yet.</summary>
        public async Task ReadAsync()
        {
            using var cancellation = new CancellationTokenSource();
            try
            {
                await gate.WaitAsync(cancellation.Token).ConfigureAwait(false);
            }
            finally
            {
                gate.Release();
            }
        }
    }

    private sealed class Cache<T>
    {
        private readonly SemaphoreSlim turn = new(1);

        public async Task RefreshAsync()
        {
            using (await EnterAsync())
            {
                await EvictAsync();
            }
        }

        private async Task EvictAsync()
        {
            using Releaser held = await EnterAsync();
        }

        private async Task<Releaser> EnterAsync()
        {
            await turn.WaitAsync();
            return new Releaser(turn);
        }

        private readonly struct Releaser(SemaphoreSlim semaphore) : IDisposable
        {
            public void Dispose() => semaphore?.Release();
        }
    }

    private sealed class Crawler
    {
        private readonly Channel<int> links = Channel.CreateBounded<int>(1);

        public async Task CrawlAsync()
        {
            links.Writer.TryWrite(0);
            await foreach (int link in links.Reader.ReadAllAsync())
            {
                await links.Writer.WriteAsync(link + 1);
                await links.Writer.WriteAsync(link + 2);
            }
        }
    }

    private sealed class Catalog
    {
        public Task? Loading { get; set; }

        public async Task LoadAsync()
        {
            await Go.Task;
            await PriceAsync();
        }

        private async Task PriceAsync() => await Loading!;
    }
}
