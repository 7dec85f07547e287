using Microsoft.EntityFrameworkCore;

namespace Workload.Service.Data;

internal sealed class Order
{
    public int Id { get; set; }

    public string Customer { get; set; } = "";

    public List<Line> Lines { get; set; } = [];
}

internal sealed class Line
{
    public int Id { get; set; }

    public int OrderId { get; set; }

    public string Sku { get; set; } = "";

    public int Cents { get; set; }
}

internal sealed class ShopDb(DbContextOptions<ShopDb> options) : DbContext(options)
{
    public DbSet<Order> Orders => Set<Order>();

    public DbSet<Line> Lines => Set<Line>();

    /// <summary>Gives a new database 40 orders of three lines each.</summary>
    public async Task SeedAsync()
    {
        if (await Database.EnsureCreatedAsync())
        {
            Orders.AddRange(Enumerable.Range(1, 40).Select(order => new Order
            {
                Customer = $"Customer {order}",
                Lines = [.. Enumerable.Range(1, 3).Select(line => new Line { Sku = $"SKU-{line}", Cents = 250 * line })],
            }));
            await SaveChangesAsync();
        }
    }
}
