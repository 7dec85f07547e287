namespace Workload.Shop;

internal sealed record Product(int Id, string Name, string Category, decimal Price);

internal sealed record OrderLine(int ProductId, int Quantity);

internal sealed record OrderRequest(int CustomerId, OrderLine[] Lines);

internal sealed record InvoiceLine(Product Product, int Quantity, decimal Amount);

internal sealed record Invoice(int CustomerId, InvoiceLine[] Lines, decimal Total, string PaymentReference);

internal sealed record CategorySales(string Category, int Units, decimal Revenue, string BestSeller);

internal sealed class OutOfStockException(int productId) : Exception($"Product {productId} is out of stock.");
