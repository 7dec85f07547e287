using System.Collections.Concurrent;
using System.Text.RegularExpressions;
using Microsoft.EntityFrameworkCore;
using Workload.Service.Data;

namespace Workload.Service.Faulty;

internal sealed record OrderSummary(int Id, string Customer, int Cents);

internal sealed record Product(Guid Id, byte[] Image);

/// <summary>Each method but FindOrderAsync has an ordinary fault.</summary>
internal sealed class OrderService(ShopDb db, Supplier supplier, ILogger<OrderService> log)
{
    private static readonly SemaphoreSlim Gate = new(1);
    private static readonly ConcurrentDictionary<Guid, Product> Products = new();
    private static readonly ConcurrentQueue<TaskCompletionSource<string>> Payments = new();
    private static int searches;
    private static int refunds;

    /// <summary>Awaits a dependency of 300 ms.</summary>
    public async Task<string> GetQuoteAsync() => await supplier.GetQuoteAsync();

    /// <summary>Runs one query for each of the 40 orders.</summary>
    public async Task<List<OrderSummary>> ListOrdersAsync()
    {
        List<OrderSummary> summaries = [];
        foreach (Order order in await db.Orders.ToListAsync())
        {
            List<Line> lines = await db.Lines.Where(line => line.OrderId == order.Id).ToListAsync();
            summaries.Add(new(order.Id, order.Customer, lines.Sum(line => line.Cents)));
        }
        return summaries;
    }

    public async Task<IResult> FindOrderAsync(int id) =>
        await db.Orders.FirstOrDefaultAsync(order => order.Id == id) is Order found ? Results.Ok(found) : Results.NotFound();

    /// <summary>Compiles its regular expression at every call.</summary>
    public bool ValidateEmail(string email) =>
        new Regex(@"^[\w.+-]+@([a-z0-9-]+\.)+[a-z]{2,}$", RegexOptions.Compiled | RegexOptions.IgnoreCase).IsMatch(email);

    /// <summary>Holds its thread through a query of 100 ms.</summary>
    public int BuildReport() => db.Database.ExecuteSqlRaw(db.Database.IsNpgsql() ? "SELECT pg_sleep(0.1)" : "SELECT sleep_ms(100)");

    /// <summary>Holds its thread through an HTTP call of 100 ms.</summary>
    public string LegacyQuote() => supplier.GetLegacyQuote();

    /// <summary>Lets one request through at a time, for 50 ms each.</summary>
    public async Task<string> ReserveAsync()
    {
        await Gate.WaitAsync();
        try
        {
            await Task.Delay(50);
            return "reserved";
        }
        finally
        {
            Gate.Release();
        }
    }

    /// <summary>Never evicts.</summary>
    public Guid GetProduct(Guid id) => Products.GetOrAdd(id, key => new Product(key, new byte[40_000])).Id;

    /// <summary>Every hundredth request does the work for all.</summary>
    public long Search() => Interlocked.Increment(ref searches) % 100 == 0 ? RebuildIndex() : 1;

    private static long RebuildIndex()
    {
        var random = new Random(1);
        return Enumerable.Range(0, 400_000).Select(_ => random.Next()).OrderBy(key => key).ToList()[0];
    }

    /// <summary>Logs every row.</summary>
    public int Import()
    {
        int total = 0;
        for (int row = 0; row < 500; row++)
        {
            log.LogInformation($"Imported row {row} at {DateTime.UtcNow:O}");
            total += row;
        }
        return total;
    }

    /// <summary>Awaits what nothing completes.</summary>
    public async Task<string> WaitForPaymentAsync()
    {
        var payment = new TaskCompletionSource<string>();
        Payments.Enqueue(payment);
        return await payment.Task;
    }

    /// <summary>Every fifth refund is of an order that does not exist, and throws.</summary>
    public async Task<string> RefundAsync()
    {
        int id = Interlocked.Increment(ref refunds) % 5;
        Order? found = await db.Orders.FirstOrDefaultAsync(order => order.Id == id);
        return found?.Customer ?? throw new InvalidOperationException("There is no such order.");
    }
}
