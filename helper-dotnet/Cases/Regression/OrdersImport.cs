namespace Cases.Regression;

internal sealed class OrdersImport : ServiceCase
{
    public override Truth Truth => new("Each request logs 500 lines to the console.", ["RowImporter.Import"], Truth.GcPressure);

    public override Load[] Loads => [new("/import", Clients: 2, PauseMs: 10)];

    protected override void AddServices(IServiceCollection services) => services.AddScoped<RowImporter>();

    protected override void Map(WebApplication app) => app.MapGet("/import", (RowImporter importer) => importer.Import());
}

internal sealed class RowImporter(ILogger<RowImporter> logger)
{
    public int Import()
    {
        int total = 0;
        for (int row = 0; row < 500; row++)
        {
            logger.LogInformation($"Imported row {row} at {DateTime.UtcNow:O}");
            total += row;
        }
        return total;
    }
}
