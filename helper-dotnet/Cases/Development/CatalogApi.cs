namespace Cases.Development;

/// <summary>A lightly loaded service that answers from memory.</summary>
internal sealed class CatalogApi : ServiceCase
{
    public override Truth Truth => Truth.Healthy;

    public override Load[] Loads => [new("/articles/42", Clients: 3, PauseMs: 20), new("/articles?page=3", Clients: 2, PauseMs: 20)];

    protected override void Map(WebApplication app)
    {
        Article[] articles = [.. Enumerable.Range(0, 500).Select(id => new Article(id, $"Article {id}", id * 0.75m))];
        app.MapGet("/articles/{id}", (int id) => articles.ElementAtOrDefault(id) is Article article ? Results.Ok(article) : Results.NotFound());
        app.MapGet("/articles", (int page) => articles.Skip(page * 10).Take(10).ToList());
        app.Lifetime.ApplicationStopping.Register(new Housekeeping().Dispose);
    }
}

internal sealed record Article(int Id, string Name, decimal Price);
