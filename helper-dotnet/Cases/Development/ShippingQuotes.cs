namespace Cases.Development;

internal sealed class ShippingQuotes : ServiceCase
{
    public override Truth Truth => new(
        "Each request blocks a pool thread on the result of an asynchronous HTTP call: sync over async.",
        ["CarrierClient.GetRate", "ShippingQuotes.Map"],
        "starv");

    public override Load[] Loads => [new("/quote?grams=1200", Clients: 12)];

    protected override void Map(WebApplication app)
    {
        var carrier = new CarrierClient(Dependencies.NewHttpClient());
        app.MapGet("/quote", (int grams) =>
        {
            decimal rate;
            using (Cause.Time())
            {
                rate = carrier.GetRate();
            }
            return new { Grams = grams, Price = Math.Round(rate * grams / 1000, 2) };
        });
    }
}

internal sealed class CarrierClient(HttpClient http)
{
    public decimal GetRate()
    {
        using HttpResponseMessage response = http.GetAsync("/slow?ms=40").Result;
        response.EnsureSuccessStatusCode();
        return decimal.Parse(response.Content.ReadAsStringAsync().Result);
    }
}
