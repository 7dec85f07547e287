namespace Cases.Development;

/// <summary>A service that awaits two quick calls to another, as it should.</summary>
internal sealed class PriceGateway : ServiceCase
{
    public override Truth Truth => Truth.Healthy;

    public override Load[] Loads => [new("/offer/7", Clients: 4, PauseMs: 25)];

    protected override void Map(WebApplication app)
    {
        var offers = new OfferService(Dependencies.NewHttpClient());
        app.MapGet("/offer/{article}", (int article, CancellationToken aborted) => offers.GetAsync(article, aborted));
    }
}

internal sealed record Offer(int Article, decimal Price, int InStock);

internal sealed class OfferService(HttpClient http)
{
    public async Task<Offer> GetAsync(int article, CancellationToken aborted)
    {
        Task<string> price = http.GetStringAsync("/slow?ms=3", aborted);
        Task<string> stock = http.GetStringAsync("/slow?ms=2", aborted);
        return new Offer(article, decimal.Parse(await price), int.Parse(await stock));
    }
}
