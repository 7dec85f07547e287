namespace Workload.Scenarios;

/// <summary>Holds about as many objects as it is asked to, and says "ready".</summary>
internal static class LargeHeap
{
    private static object? held;

    public static void Hold(Options options, Func<int, object> build)
    {
        held = build(options.Objects);
        Console.WriteLine("ready");
        Thread.Sleep(options.Duration);
        GC.KeepAlive(held);
    }

    /// <summary>Ten objects an order. Each order is in a dictionary and a linked list, and its lines share products at random.</summary>
    public static object BuildOrders(int objects)
    {
        var random = new Random(1);
        Product[] products = [.. Enumerable.Range(0, objects / 100).Select(number => new Product(number))];
        (Dictionary<int, Order> byNumber, LinkedList<Order> byAge) = ([], []);
        for (int number = 0; number < objects / 10; number++)
        {
            List<Line> lines = [.. Enumerable.Range(1, 5).Select(amount => new Line(products[random.Next(products.Length)], amount))];
            byAge.AddLast(byNumber[number] = new Order($"order {number}", lines));
        }
        return (byNumber, byAge);
    }

    /// <summary>Each link's product is also in an array, which is the worst case of some dominator algorithms.</summary>
    public static object BuildChain(int objects)
    {
        Product[] products = [.. Enumerable.Range(0, objects / 2).Select(number => new Product(number))];
        return (products.Aggregate((Link?)null, (next, product) => new Link(product, next)), products);
    }

    private sealed record Product(int Number);

    private sealed record Line(Product Product, int Amount);

    private sealed record Order(string Reference, List<Line> Lines);

    private sealed record Link(Product Product, Link? Next);
}
