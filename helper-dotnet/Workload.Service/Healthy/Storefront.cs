using System.Security.Cryptography;
using System.Text;
using Microsoft.EntityFrameworkCore;
using Microsoft.Extensions.Caching.Memory;
using Workload.Service.Data;

namespace Workload.Service.Healthy;

internal sealed record ProductPage(int Id, int Stock, int Cents, int Rating);

/// <summary>A service with nothing to fix.</summary>
internal sealed class Storefront(ShopDb db, Supplier supplier, IMemoryCache cache)
{
    public async Task<List<Order>> ListRecentOrdersAsync() => await db.Orders.OrderByDescending(order => order.Id).Take(10).ToListAsync();

    public async Task<IResult> FindOrderAsync(int id)
    {
        if (await db.Orders.FirstOrDefaultAsync(order => order.Id == id) is not Order found)
        {
            return Results.NotFound();
        }
        found.Lines = await db.Lines.Where(line => line.OrderId == id).ToListAsync();
        return Results.Ok(found);
    }

    public async Task<bool> IsInStockAsync(int id) => await supplier.GetStockAsync(id) > 0;

    public async Task<ProductPage> DescribeProductAsync(int id)
    {
        int[] answers = Environment.GetEnvironmentVariable("SHOP_CALLS_IN_TURN") == "1"
            ? [await supplier.GetStockAsync(id), await supplier.GetPriceAsync(id), await supplier.GetRatingAsync(id)]
            : await Task.WhenAll(supplier.GetStockAsync(id), supplier.GetPriceAsync(id), supplier.GetRatingAsync(id));
        return new(id, answers[0], answers[1], answers[2]);
    }

    public async Task<List<string>?> GetBestsellersAsync() => await cache.GetOrCreateAsync("bestsellers", entry =>
    {
        entry.AbsoluteExpirationRelativeToNow = TimeSpan.FromSeconds(1);
        return db.Lines.GroupBy(line => line.Sku).OrderByDescending(lines => lines.Count()).Select(lines => lines.Key).Take(3).ToListAsync();
    });

    public async Task<string> SignLabelAsync(int id) => await Task.Run(() => Sign($"Parcel {id}"));

    private static string Sign(string label) => Convert.ToHexString(SHA256.HashData(Encoding.UTF8.GetBytes(label)));
}
