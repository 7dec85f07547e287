namespace Workload.Service.Faulty;

internal static class OrderRoutes
{
    public static void MapOrders(this WebApplication app)
    {
        app.MapGet("/quote", (OrderService orders) => orders.GetQuoteAsync());
        app.MapGet("/orders", (OrderService orders) => orders.ListOrdersAsync());
        app.MapGet("/orders/{id}", (int id, OrderService orders) => orders.FindOrderAsync(id));
        app.MapGet("/validate", (string email, OrderService orders) => orders.ValidateEmail(email));
        app.MapGet("/report", (OrderService orders) => orders.BuildReport());
        app.MapGet("/legacy", (OrderService orders) => orders.LegacyQuote());
        app.MapGet("/reserve", (OrderService orders) => orders.ReserveAsync());
        app.MapGet("/product", (OrderService orders) => orders.GetProduct(Guid.NewGuid()));
        app.MapGet("/search", (OrderService orders) => orders.Search());
        app.MapGet("/import", (OrderService orders) => orders.Import());
        app.MapGet("/never", (OrderService orders) => orders.WaitForPaymentAsync());
        app.MapPost("/refunds", (OrderService orders) => orders.RefundAsync());
        app.MapGet("/steps/{id}", async () =>
        {
            for (int step = 0; step < 200; step++)
            {
                await Task.Yield();
            }
        });
    }
}
