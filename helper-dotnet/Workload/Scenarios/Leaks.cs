using System.Collections.Concurrent;
using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Workload.Scenarios;

/// <summary>Serves a thousand visits a second, each of which makes garbage and may leave one object behind. It prints the count so far.</summary>
internal static class Leaks
{
    private const int VisitsPerRound = 100;
    private const int MostVisits = 200_000;

    private static readonly ConcurrentDictionary<int, Session> Sessions = [];
    private static readonly PriceFeed Feed = new();
    private static readonly CancellationTokenSource Shutdown = new();

    // These hold a steady amount, or nothing at all, and must never get the blame.
    private static readonly Receipt?[] RecentReceipts = new Receipt?[500];
    private static readonly WeakReference<object>?[] RecentlySeen = new WeakReference<object>?[500];
    private static readonly ConditionalWeakTable<object, string> Notes = [];

    public static void Run(Options options, Action<int> leak)
    {
        var clock = Stopwatch.StartNew();
        for (int visits = 0; clock.Elapsed < options.Duration; Thread.Sleep(100))
        {
            for (int end = Math.Min(MostVisits, visits + VisitsPerRound); visits < end; visits++)
            {
                RecentReceipts[visits % RecentReceipts.Length] = new Receipt(visits, new byte[Random.Shared.Next(500, 20_000)]);
                leak(visits);
            }
            Console.WriteLine($"visits {visits}");
        }
    }

    public static void OpenSession(int visit) => Sessions[visit] = Seen(visit, new Session($"customer {visit}", new byte[2000]));

    public static void ShowPrices(int visit) => Feed.Changed += Seen(visit, new PriceBoard()).OnChanged;

    public static void WatchDelivery(int visit) => Seen(visit, new DeliveryWatcher());

    public static void ScanLabel(int visit) => Seen(visit, new LabelScan());

    public static void CloseAtShutdown(int visit)
    {
        var session = new Session($"customer {visit}", new byte[2000]);
        Shutdown.Token.Register(() => Array.Clear(session.Basket));
    }

    /// <summary>No leak: each call ends after an hour.</summary>
    public static async void RemindLater(int visit)
    {
        var session = new Session($"customer {visit}", new byte[2000]);
        await Task.Delay(TimeSpan.FromHours(1));
        Array.Clear(session.Basket);
    }

    private static T Seen<T>(int visit, T item) where T : class
    {
        RecentlySeen[visit % RecentlySeen.Length] = new WeakReference<object>(item);
        if (visit % 100 == 0)
        {
            Notes.Add(item, $"visit {visit}");
        }
        return item;
    }
}

internal sealed record Receipt(int Number, byte[] Pdf);

internal sealed record Session(string Customer, byte[] Basket);

internal sealed class PriceFeed
{
    public event EventHandler<decimal>? Changed;

    public void Publish(decimal price) => Changed?.Invoke(this, price);
}

internal sealed class PriceBoard
{
    private readonly byte[] pixels = new byte[2000];

    public void OnChanged(object? sender, decimal price) => pixels[0] = (byte)price;
}

internal sealed class DeliveryWatcher
{
    private readonly byte[] route = new byte[2000];
    private readonly Timer timer;

    public DeliveryWatcher() => timer = new Timer(Poll, null, TimeSpan.FromHours(1), TimeSpan.FromHours(1));

    private void Poll(object? state)
    {
        if (++route[0] == byte.MaxValue)
        {
            timer.Dispose();
        }
    }
}

internal sealed class LabelScan
{
    private readonly byte[] image = new byte[2000];

    /// <summary>It waits for a scanner that never answers, and so holds up every other finalizer.</summary>
    ~LabelScan()
    {
        Thread.Sleep(Timeout.Infinite);
        Array.Clear(image);
    }
}
