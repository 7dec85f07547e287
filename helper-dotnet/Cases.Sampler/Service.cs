using Microsoft.AspNetCore.Builder;
using Microsoft.Extensions.Logging;

namespace Cases.Sampler;

/// <summary>An ASP.NET service on a free port of the loopback: sockets, the thread pool and short bursts of work.</summary>
internal static class Service
{
    public static async Task<WebApplication> StartAsync()
    {
        List<Order> orders = Order.Examples(500);
        WebApplicationBuilder builder = WebApplication.CreateBuilder();
        builder.Logging.ClearProviders();
        WebApplication service = builder.Build();
        service.Urls.Add("http://127.0.0.1:0");
        service.MapGet("/orders", async (int count) =>
        {
            await Task.Yield();
            Progress.Count();
            return orders.Where(order => order.Items[0].Qty > 6).OrderBy(order => order.At).Take(count).ToList();
        });
        await service.StartAsync();
        return service;
    }
}
