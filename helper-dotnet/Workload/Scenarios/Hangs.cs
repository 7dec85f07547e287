using System.Runtime.CompilerServices;

namespace Workload.Scenarios;

/// <summary>Programs that make no progress. Each says "Ready" once it is stuck.</summary>
internal static class Hangs
{
    private static readonly List<TaskCompletionSource<string>> Unanswered = [];

    /// <summary>Two transfers lock the same two accounts in opposite orders, and an audit queues behind them.</summary>
    public static void DeadlockOfTwo(Options options)
    {
        (Account savings, Account checking) = (new("IBAN-4711-SECRET"), new("IBAN-0815-SECRET"));
        using var bothHold = new Barrier(3);
        Start("Payer", () => Pay(savings, checking, bothHold));
        Start("Refunder", () => Refund(checking, savings, bothHold));
        bothHold.SignalAndWait();
        Start("Auditor", () => Audit(savings));
        Stay(options);
    }

    /// <summary>The cycle passes through two of type Lock and one monitor.</summary>
    public static void DeadlockOfThree(Options options)
    {
        (Lock stock, Lock prices, object orders) = (new(), new(), new());
        using var allHold = new Barrier(4);
        Start("Stock", () => Restock(stock, prices, allHold));
        Start("Prices", () => Reprice(prices, orders, allHold));
        Start("Orders", () => Reorder(orders, stock, allHold));
        allHold.SignalAndWait();
        Stay(options);
    }

    /// <summary>Two cycles that are no deadlocks, since one wait in each gives up in the end.</summary>
    public static void TimedCycles(Options options)
    {
        (Lock stock, Lock prices, Account savings, Account checking) = (new(), new(), new(""), new(""));
        using var allHold = new Barrier(5);
        Start("Stock", () => Restock(stock, prices, allHold));
        Start("Prices", () => Holding(prices, allHold, () => stock.TryEnter(options.Duration)));
        Start("Payer", () => Pay(savings, checking, allHold));
        Start("Refunder", () => Holding(checking, allHold, () => Monitor.TryEnter(savings, options.Duration)));
        allHold.SignalAndWait();
        Stay(options);
    }

    /// <summary>Fifty checkouts await a reply that nobody will give, and three batches await two each.</summary>
    public static void NeverCompletes(Options options)
    {
        Task[] work = [.. Enumerable.Range(0, 50).Select(_ => CheckOutAsync()), .. Enumerable.Range(0, 3).Select(_ => SettleBatchAsync())];
        Stay(options);
        GC.KeepAlive(work);
    }

    private static async Task CheckOutAsync() => await ChargeCardAsync().ConfigureAwait(false);

    private static async Task SettleBatchAsync() => await Task.WhenAll(AwaitReplyAsync(), AwaitReplyAsync());

    private static async ValueTask<string> ChargeCardAsync() => await AwaitReplyAsync();

    private static async Task<string> AwaitReplyAsync()
    {
        Unanswered.Add(new TaskCompletionSource<string>());
        return await Unanswered[^1].Task;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Pay(Account from, Account to, Barrier meeting)
    {
        lock (from)
        {
            meeting.SignalAndWait();
            lock (to)
            {
                Console.WriteLine($"Paid {to.Number}");
            }
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    private static void Refund(Account from, Account to, Barrier meeting)
    {
        lock (from)
        {
            meeting.SignalAndWait();
            lock (to)
            {
                Console.WriteLine($"Refunded {from.Number}");
            }
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Audit(Account account)
    {
        lock (account)
        {
            Console.WriteLine($"Audited {account.Number}");
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    private static void Restock(Lock stock, Lock prices, Barrier meeting)
    {
        lock (stock)
        {
            meeting.SignalAndWait();
            lock (prices)
            {
                Console.WriteLine("Restocked");
            }
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Reprice(Lock prices, object orders, Barrier meeting)
    {
        lock (prices)
        {
            meeting.SignalAndWait();
            lock (orders)
            {
                Console.WriteLine("Repriced");
            }
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Reorder(object orders, Lock stock, Barrier meeting)
    {
        lock (orders)
        {
            meeting.SignalAndWait();
            stock.Enter();
        }
    }

    private static void Holding(Lock held, Barrier meeting, Func<bool> tryNext)
    {
        held.Enter();
        meeting.SignalAndWait();
        tryNext();
    }

    private static void Holding(Account held, Barrier meeting, Func<bool> tryNext)
    {
        Monitor.Enter(held);
        meeting.SignalAndWait();
        tryNext();
    }

    private static void Start(string name, ThreadStart work) => new Thread(work) { Name = name, IsBackground = true }.Start();

    private static void Stay(Options options)
    {
        // The threads spin for a moment before they block.
        Thread.Sleep(300);
        Console.WriteLine("Ready");
        Thread.Sleep(options.Duration);
    }

    private sealed record Account(string Number);
}
