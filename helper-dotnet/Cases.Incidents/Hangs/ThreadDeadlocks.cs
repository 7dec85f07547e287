using System.Runtime.CompilerServices;

namespace Incidents;

/// <summary>One deadlock through each thing that a thread can wait for.</summary>
internal static class ThreadDeadlocks
{
    public static void Run()
    {
        foreach (Ledger ledger in new Ledger[] { new(), new() })
        {
            Stage.Start("Poster", ledger.Post);
            Stage.Start("Closer", ledger.Close);
        }
        var (atlas, printer, feed, worker) = (new Atlas(), new Printer(), new Feed(), new Worker());
        Stage.Start("Viewer", atlas.View);
        Stage.Start("Editor", atlas.Edit);
        Stage.Start("Printing", printer.Print);
        Stage.Start("Refilling", printer.Refill);
        Stage.Start("Unsubscriber", feed.Unsubscribe);
        Stage.Start("Stopper", worker.Stop);
        Stage.Start("Starter", () => Console.WriteLine(Rates.Base));
        Stage.Start("Window", () => new Mailbox().Serve(Window.Click));
        Stage.Stay();
    }

    private sealed class Ledger
    {
        private readonly object accountsLock = new(), journalLock = new();
        private readonly Barrier meeting = new(2);

        public void Post()
        {
            lock (accountsLock)
            {
                meeting.SignalAndWait();
                Stage.Start("Auditor", Audit);
                Monitor.Enter(journalLock);
            }
        }

        public void Close()
        {
            lock (journalLock)
            {
                meeting.SignalAndWait();
                Monitor.Enter(accountsLock);
            }
        }

        private void Audit() => Monitor.Enter(accountsLock);
    }

    private sealed class Atlas
    {
        private readonly ReaderWriterLockSlim maps = new(), index = new();
        private readonly Barrier meeting = new(2);

        public void View()
        {
            maps.EnterReadLock();
            meeting.SignalAndWait();
            index.EnterReadLock();
        }

        public void Edit()
        {
            index.EnterWriteLock();
            meeting.SignalAndWait();
            maps.EnterWriteLock();
        }
    }

    private sealed class Printer
    {
        private static readonly SemaphoreSlim Tray = new(1, 1);
        private readonly SemaphoreSlim head = new(1);
        private readonly Barrier meeting = new(2);

        [MethodImpl(MethodImplOptions.AggressiveOptimization)]
        public void Print()
        {
            head.Wait();
            try
            {
                meeting.SignalAndWait();
                Tray.Wait();
                Tray.Release();
            }
            finally
            {
                head.Release();
            }
        }

        public void Refill()
        {
            Tray.Wait();
            meeting.SignalAndWait();
            head.Wait();
            head.Release();
            Tray.Release();
        }
    }

    private sealed class Feed
    {
        private readonly CancellationTokenSource closing = new();
        private readonly ManualResetEventSlim isCalled = new();

        private object Gate { get; } = new();

        public void Unsubscribe()
        {
            lock (Gate)
            {
                CancellationTokenRegistration registration = closing.Token.Register(OnClosed);
                Stage.Start("Canceller", closing.Cancel);
                isCalled.Wait();
                registration.Dispose();
            }
        }

        private void OnClosed()
        {
            isCalled.Set();
            Monitor.Enter(Gate);
        }
    }

    private sealed class Worker
    {
        private readonly object state = new();

        public void Stop()
        {
            lock (state)
            {
                Stage.Start("Joined", Drain).Join();
            }
        }

        [MethodImpl(MethodImplOptions.AggressiveOptimization)]
        private void Drain() => Task.Run(Flush).Wait();

        private void Flush() => Monitor.Enter(state);
    }

    private static class Rates
    {
        static Rates()
        {
            var isWaiting = new TaskCompletionSource(TaskCreationOptions.RunContinuationsAsynchronously);
            Task<int> fetch = FetchAsync(isWaiting.Task);
            isWaiting.SetResult();
            Base = fetch.Result;
        }

        public static int Base { get; }

        private static async Task<int> FetchAsync(Task start)
        {
            await start;
            return Base + 1;
        }
    }

    private static class Window
    {
        public static void Click()
        {
            var reply = new TaskCompletionSource();
            Task save = SaveAsync(reply.Task);
            Stage.Start("Replier", reply.SetResult);
            save.GetAwaiter().GetResult();
        }

        private static async Task SaveAsync(Task reply) => await UploadAsync(reply);

        private static async Task UploadAsync(Task reply) => await reply;
    }
}
