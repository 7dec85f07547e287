namespace Incidents;

/// <summary>A customer with a secret, a thousand copies of one text, and lists with room to spare. Garbage has more of both.</summary>
internal static class Values
{
    private static readonly List<Customer> Customers = [];

    private enum Tier { Basic, Gold }

    private sealed record Customer(string Country, List<long> Orders, Tier Tier, decimal Credit, DateTime Since, (int Floor, string Door) Flat, string? Password = null);

    public static void Run() => Program.InRounds(() =>
    {
        for (int number = 0; number < 1500; number++)
        {
            Customers.Add(new Customer(new string('Z', 40), new List<long>(100) { number }, Tier.Gold, 12.50m, new DateTime(2020, 2, 29, 8, 0, 0), (3, "B"), string.Concat("hunter", "2-", "SECRET")));
        }
        GC.Collect();
        Customers.RemoveRange(1000, 500);
    });
}
