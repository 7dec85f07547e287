using System.Diagnostics;
using System.Text.Json;
using Workload.Shop;

namespace Workload.Scenarios;

/// <summary>A shop under steady load: a few customers search, order and ask for reports.</summary>
internal static class ServiceScenario
{
    private const int Customers = 3;

    public static void Run(TimeSpan duration)
    {
        var catalog = new Catalog(productCount: 3000);
        var api = new ShopApi(catalog, new OrderService(catalog, new Inventory(catalog), new PaymentGateway()));
        var clock = Stopwatch.StartNew();
        Task<int>[] customers = [.. Enumerable.Range(1, Customers).Select(id => Task.Run(() => VisitAsync(api, id, () => clock.Elapsed < duration)))];
        Task.WaitAll(customers);
        Console.WriteLine($"Served {customers.Sum(customer => customer.Result)} visits.");
    }

    private static async Task<int> VisitAsync(ShopApi api, int customerId, Func<bool> keepGoing)
    {
        var random = new Random(customerId);
        int visits = 0;
        do
        {
            string found = api.Search(Misspell(Catalog.Goods[random.Next(Catalog.Goods.Length)], random));
            List<Product> products = JsonSerializer.Deserialize<List<Product>>(found) ?? [];
            OrderLine[] lines = [.. products.Take(random.Next(1, 12)).Select(product => new OrderLine(product.Id, random.Next(1, 9)))];
            await api.PlaceOrderAsync(JsonSerializer.Serialize(new OrderRequest(customerId, lines)));
            if (++visits % 4 == 0)
            {
                api.SalesReport();
            }
        }
        while (keepGoing());
        return visits;
    }

    private static string Misspell(string word, Random random) => word.Remove(random.Next(word.Length), 1);
}
