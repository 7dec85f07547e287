using System.Runtime.CompilerServices;

namespace Incidents;

/// <summary>Dies of an exception that wraps another, once it gets a line of input. Another thread is in a catch block meanwhile.</summary>
internal static class Crash
{
    public static void Run()
    {
        using var isHandling = new ManualResetEventSlim();
        Stage.Start("Handler", () => Import(_ =>
        {
            isHandling.Set();
            Thread.Sleep(Timeout.Infinite);
        }));
        isHandling.Wait();
        Stage.Stay();
        Stage.Start("Importer", () => Import(error => throw new InvalidOperationException("SECRET-outer", error))).Join();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Import(Action<Exception> onError)
    {
        try
        {
            ParseRow("SECRET-row");
        }
        catch (FormatException error)
        {
            onError(error);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void ParseRow(string row)
    {
        Console.WriteLine(row.Length);
        Console.WriteLine(int.Parse(row));
    }
}
