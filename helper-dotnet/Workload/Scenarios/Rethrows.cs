using System.Runtime.CompilerServices;

namespace Workload.Scenarios;

/// <summary>Throws 40 exceptions that each pass two awaits, and 10 that each pass a `throw;`.</summary>
internal static class Rethrows
{
    public static void Run()
    {
        PlaceOrders().GetAwaiter().GetResult();
        for (int order = 0; order < 10; order++)
        {
            try
            {
                Validate();
            }
            catch (FormatException)
            {
                Console.WriteLine("Rejected.");
            }
        }
    }

    private static async Task PlaceOrders()
    {
        for (int order = 0; order < 40; order++)
        {
            try
            {
                await Quote(order);
            }
            catch (TimeoutException)
            {
                Console.WriteLine("Timed out.");
            }
        }
    }

    private static async Task Quote(int order) => await Fetch(order);

    private static async Task Fetch(int order)
    {
        await Task.Yield();
        throw new TimeoutException(order % 4 == 0 ? "No stock level." : "No price.");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Validate()
    {
        try
        {
            Parse();
        }
        catch (FormatException)
        {
            Console.WriteLine("Invalid.");
            throw;
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Parse() => throw new FormatException("");
}
