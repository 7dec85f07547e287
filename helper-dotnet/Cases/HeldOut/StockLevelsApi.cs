using System.Collections.Concurrent;

namespace Cases.HeldOut;

/// <summary>Answers from memory under light load, and refreshes its figures in the background.</summary>
internal sealed class StockLevelsApi : ServiceCase
{
    public override Truth Truth => Truth.Healthy;

    public override Load[] Loads => [new("/stock/12", Clients: 2, PauseMs: 30), new("/low-stock", Clients: 1, PauseMs: 100)];

    protected override void AddServices(IServiceCollection services) =>
        services.AddSingleton<StockLevels>().AddHostedService(provider => provider.GetRequiredService<StockLevels>());

    protected override void Map(WebApplication app)
    {
        app.MapGet("/stock/{item}", (int item, StockLevels levels) => new { Item = item, Units = levels.Units(item) });
        app.MapGet("/low-stock", (StockLevels levels) => levels.Below(10));
    }
}

internal sealed class StockLevels : BackgroundService
{
    private readonly ConcurrentDictionary<int, int> units = new();

    public int Units(int item) => units.GetValueOrDefault(item);

    public int[] Below(int limit) => [.. units.Where(entry => entry.Value < limit).Select(entry => entry.Key)];

    protected override async Task ExecuteAsync(CancellationToken stoppingToken)
    {
        using HttpClient warehouse = Dependencies.NewHttpClient();
        while (!stoppingToken.IsCancellationRequested)
        {
            int delivered = int.Parse(await warehouse.GetStringAsync("/slow?ms=30", stoppingToken));
            for (int item = 0; item < 200; item++)
            {
                units[item] = item * delivered % 97;
            }
            await Task.Delay(500, stoppingToken);
        }
    }
}
