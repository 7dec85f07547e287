namespace Workload.Shop;

internal sealed class Inventory(Catalog catalog)
{
    private const int FullShelf = 120;
    private readonly object gate = new();
    private readonly Dictionary<int, int> stock = catalog.Products.ToDictionary(product => product.Id, _ => FullShelf);

    public string LowStockNotice { get; private set; } = "";

    public void Reserve(OrderLine[] lines)
    {
        lock (gate)
        {
            if (Array.Find(lines, line => stock[line.ProductId] < line.Quantity) is OrderLine missing)
            {
                stock[missing.ProductId] = FullShelf;
                throw new OutOfStockException(missing.ProductId);
            }
            foreach (OrderLine line in lines)
            {
                stock[line.ProductId] -= line.Quantity;
            }
            // Done under the lock, so that customers sometimes wait for each other.
            LowStockNotice = DescribeLowStock();
        }
    }

    private string DescribeLowStock() => string.Join('\n', stock
        .Select(item => (Left: item.Value, Text: $"{catalog.Products[item.Key].Name}: {item.Value} left"))
        .OrderBy(item => item.Left)
        .Take(20)
        .Select(item => item.Text));
}
