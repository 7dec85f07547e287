using System.Collections.Concurrent;

namespace Workload.Shop;

internal sealed class OrderService(Catalog catalog, Inventory inventory, PaymentGateway payments)
{
    private const int InvoicesKept = 2000;
    private readonly ConcurrentQueue<Invoice> invoices = new();

    public async Task<Invoice> PlaceAsync(OrderRequest request)
    {
        inventory.Reserve(request.Lines);
        InvoiceLine[] lines = [.. request.Lines.Select(Price)];
        decimal total = lines.Sum(line => line.Amount);
        var invoice = new Invoice(request.CustomerId, lines, total, await payments.ChargeAsync(request.CustomerId, total));
        invoices.Enqueue(invoice);
        if (invoices.Count > InvoicesKept)
        {
            invoices.TryDequeue(out _);
        }
        return invoice;
    }

    public Invoice[] RecentInvoices() => invoices.ToArray();

    private InvoiceLine Price(OrderLine line)
    {
        Product product = catalog.Products[line.ProductId];
        decimal bulkDiscount = line.Quantity >= 5 ? 0.9m : 1m;
        return new InvoiceLine(product, line.Quantity, Math.Round(product.Price * line.Quantity * bulkDiscount, 2));
    }
}
