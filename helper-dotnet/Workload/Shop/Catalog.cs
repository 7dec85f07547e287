namespace Workload.Shop;

internal sealed class Catalog
{
    public static readonly string[] Goods = ["kettle", "lantern", "backpack", "notebook", "umbrella", "blanket", "teapot", "compass"];
    private static readonly string[] Styles = ["Classic", "Compact", "Deluxe", "Rugged", "Vintage"];
    private static readonly string[] Categories = ["Kitchen", "Outdoors", "Office", "Home", "Travel", "Gifts"];

    public Catalog(int productCount)
    {
        var random = new Random(productCount);
        Products = [.. Enumerable.Range(0, productCount).Select(id => new Product(
            id, $"{Styles[random.Next(Styles.Length)]} {Goods[random.Next(Goods.Length)]} {id}", Categories[id % Categories.Length], random.Next(199, 19_999) / 100m))];
    }

    public IReadOnlyList<Product> Products { get; }

    /// <summary>Forgives typing errors, at the price of comparing the query with every word of every name.</summary>
    public List<Product> Search(string query, int limit) => [.. Products
        .Select(product => (Product: product, Distance: Closeness(product, query)))
        .Where(match => match.Distance <= 2)
        .OrderBy(match => match.Distance)
        .ThenBy(match => match.Product.Price)
        .Take(limit)
        .Select(match => match.Product)];

    private static int Closeness(Product product, string query) =>
        product.Name.ToLowerInvariant().Split(' ').Min(word => EditDistance(word, query));

    private static int EditDistance(string word, string query)
    {
        int[] costs = [.. Enumerable.Range(0, query.Length + 1)];
        foreach (char letter in word)
        {
            int diagonal = costs[0]++;
            for (int i = 1; i < costs.Length; i++)
            {
                int replace = diagonal + (letter == query[i - 1] ? 0 : 1);
                diagonal = costs[i];
                costs[i] = Math.Min(replace, Math.Min(costs[i], costs[i - 1]) + 1);
            }
        }
        return costs[^1];
    }
}
