using System.Collections.Concurrent;
using System.Text.Json.Nodes;

namespace Cases.Regression;

/// <summary>It leaks at most 16 MB a second, and so 2 GB by the default time limit.</summary>
internal sealed class OrdersProduct : ServiceCase
{
    public override Truth Truth => new(
        "Each request adds 40 kB to the static ProductCache.Products, and nothing is ever removed.",
        ["ProductCache.Get", "ProductCache.Products"],
        Truth.GcPressure);

    public override Load[] Loads => [new("/product", Clients: 4, PauseMs: 10)];

    /// <summary>Short, so that the heap is still small and can double within a recording.</summary>
    protected override TimeSpan LongestWarmUp => TimeSpan.FromSeconds(3);

    protected override void Map(WebApplication app) => app.MapGet("/product", () => ProductCache.Get(Guid.NewGuid()).Id);

    protected override JsonObject Facts()
    {
        JsonObject facts = base.Facts();
        facts["addedBytes"] = Work.Count * ProductCache.ImageBytes;
        facts["heapBytes"] = GC.GetTotalMemory(forceFullCollection: false);
        return facts;
    }
}

internal sealed record Product(Guid Id, byte[] Image);

internal static class ProductCache
{
    public const int ImageBytes = 40_000;

    private static readonly ConcurrentDictionary<Guid, Product> Products = new();

    public static Product Get(Guid id) => Products.GetOrAdd(id, key => new Product(key, new byte[ImageBytes]));
}
