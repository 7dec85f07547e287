namespace Cases.Sampler;

internal sealed record Item(string Sku, int Qty, double Price);

internal sealed record Order(int Id, string Customer, DateTime At, List<Item> Items)
{
    public static List<Order> Examples(int count)
    {
        var random = new Random(1);
        Item NewItem(int _) => new("sku-" + random.Next(5000), random.Next(9), random.NextDouble() * 100);
        Order NewOrder(int id) =>
            new(id, "customer " + random.Next(), DateTime.UnixEpoch.AddSeconds(random.Next()), [.. Enumerable.Range(0, 6).Select(NewItem)]);
        return [.. Enumerable.Range(0, count).Select(NewOrder)];
    }
}
