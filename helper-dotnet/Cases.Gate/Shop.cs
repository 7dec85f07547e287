using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Text.Json;
using Cases.Sampler;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Http;
using Microsoft.Extensions.Hosting;
using Microsoft.Extensions.Logging;

namespace Cases.Gate;

/// <summary>A service that sorts all orders for each request, unless it is fixed.</summary>
internal sealed class Shop(bool isFixed, Slowdown slowdown)
{
    private readonly List<Order> orders = Order.Examples(20_000);
    private List<Order>? sorted;

    public async Task ServeAsync()
    {
        WebApplicationBuilder builder = WebApplication.CreateBuilder();
        builder.Logging.ClearProviders();
        WebApplication service = builder.Build();
        service.Urls.Add("http://127.0.0.1:0");
        service.MapGet("/orders", ListAsync);
        await service.StartAsync();
        Console.WriteLine(service.Urls.Single());
        await service.WaitForShutdownAsync();
    }

    private async Task<IResult> ListAsync()
    {
        long began = Stopwatch.GetTimestamp();
        // A delay would tie the clients to the timer's ticks, which would swallow part of a slowdown.
        await Task.Yield();
        byte[] page = Render(Newest(), 200);
        // While one request waits, the other gets along faster. With these amounts, clients find each build a fifth slower.
        slowdown.Owe(1.45 * Stopwatch.GetElapsedTime(began));
        if (slowdown.Waits)
        {
            await ThrottleAsync();
        }
        slowdown.PayOnce(() => Render(orders, 450));
        return Results.Bytes(page, "application/json");
    }

    private async Task ThrottleAsync()
    {
        long since = Stopwatch.GetTimestamp();
        await Task.Delay(4);
        slowdown.Paid(since);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private List<Order> Newest() => sorted = (isFixed ? sorted : null) ?? [.. orders.OrderByDescending(order => order.At)];

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static byte[] Render(List<Order> some, int count) => [.. JsonSerializer.SerializeToUtf8Bytes(some[..count])];
}
