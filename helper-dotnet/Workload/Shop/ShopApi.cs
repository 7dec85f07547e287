using System.Text.Json;

namespace Workload.Shop;

/// <summary>The shop's endpoints: JSON in, JSON out.</summary>
internal sealed class ShopApi(Catalog catalog, OrderService orders)
{
    public string Search(string query) => JsonSerializer.Serialize(catalog.Search(query, limit: 100));

    public async Task<string> PlaceOrderAsync(string body)
    {
        OrderRequest request = JsonSerializer.Deserialize<OrderRequest>(body) ?? throw new JsonException("The order is empty.");
        try
        {
            return JsonSerializer.Serialize(await orders.PlaceAsync(request));
        }
        catch (OutOfStockException error)
        {
            return JsonSerializer.Serialize(new { error = error.Message });
        }
    }

    public string SalesReport() => JsonSerializer.Serialize(orders.RecentInvoices()
        .SelectMany(invoice => invoice.Lines)
        .GroupBy(line => line.Product.Category)
        .Select(lines => new CategorySales(lines.Key, lines.Sum(line => line.Quantity), lines.Sum(line => line.Amount),
            lines.OrderByDescending(line => line.Amount).First().Product.Name))
        .OrderByDescending(sales => sales.Revenue));
}
