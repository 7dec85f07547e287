namespace Workload.Service.Healthy;

internal static class StorefrontRoutes
{
    public static void MapStorefront(this WebApplication app)
    {
        app.MapGet("/orders", (Storefront store) => store.ListRecentOrdersAsync());
        app.MapGet("/orders/{id}", (int id, Storefront store) => store.FindOrderAsync(id));
        app.MapGet("/stock/{id}", (int id, Storefront store) => store.IsInStockAsync(id));
        app.MapGet("/products/{id}", (int id, Storefront store) => store.DescribeProductAsync(id));
        app.MapGet("/bestsellers", (Storefront store) => store.GetBestsellersAsync());
        app.MapPost("/labels/{id}", (int id, Storefront store) => store.SignLabelAsync(id));
    }
}
