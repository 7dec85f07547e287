namespace Workload.Service;

/// <summary>The client of another service, whose stand-in takes as long as each query says.</summary>
internal sealed class Supplier(HttpClient http)
{
    public async Task<string> GetQuoteAsync() => await http.GetStringAsync("/quotes?ms=300");

    public string GetLegacyQuote()
    {
        using var request = new HttpRequestMessage(HttpMethod.Get, "/legacy/quotes?ms=100");
        using HttpResponseMessage response = http.Send(request);
        return response.StatusCode.ToString();
    }

    public async Task<int> GetStockAsync(int product) => int.Parse(await http.GetStringAsync($"/stock/{product}?ms={ExtraMs + 5}"));

    public async Task<int> GetPriceAsync(int product) => int.Parse(await http.GetStringAsync($"/prices/{product}?ms={ExtraMs + 8 + product % 8}"));

    public async Task<int> GetRatingAsync(int product) => int.Parse(await http.GetStringAsync($"/ratings/{product}?ms={ExtraMs + 10 + product % 11}"));

    /// <summary>Makes the calls stand out from a busy machine's delays.</summary>
    private static int ExtraMs { get; } = int.Parse(Environment.GetEnvironmentVariable("SHOP_EXTRA_MS") ?? "0");
}
