namespace Cases.Regression;

internal sealed class OrdersLegacy : ServiceCase
{
    public override Truth Truth => new("Each request blocks on a synchronous HTTP call of 30 ms.", ["LegacyQuotes.Fetch"], "starv");

    public override Load[] Loads => [new("/legacy", Clients: 4)];

    protected override void AddServices(IServiceCollection services) => services.AddSingleton(Dependencies.NewHttpClient()).AddScoped<LegacyQuotes>();

    protected override void Map(WebApplication app) => app.MapGet("/legacy", (LegacyQuotes quotes) => quotes.Fetch());
}

internal sealed class LegacyQuotes(HttpClient http)
{
    public string Fetch()
    {
        using var request = new HttpRequestMessage(HttpMethod.Get, "/slow?ms=30");
        using HttpResponseMessage response = http.Send(request);
        return response.StatusCode.ToString();
    }
}
