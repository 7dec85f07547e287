using System.Runtime.CompilerServices;

namespace Calls;

/// <summary>The methods that throw in the scenario of failures.</summary>
internal static class Invoices
{
    public static void TryCache()
    {
        try
        {
            throw new KeyNotFoundException();
        }
        catch (KeyNotFoundException)
        {
            // It is behind no failure.
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Parse(string text) => int.Parse(text) + 1;

    public static async Task LoadAsync(int number)
    {
        await Task.Delay(5);
        if (number is 3 or 4)
        {
            throw new TimeoutException(Program.Secret);
        }
    }
}
