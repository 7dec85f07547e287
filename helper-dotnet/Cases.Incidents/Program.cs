namespace Incidents;

/// <summary>Calls `Run` of the class that the argument names. A scenario says "Ready" whenever it has come to its point.</summary>
internal static class Program
{
    /// <summary>A delegate of the kind that crashes the debugging library. Every scenario's heap must be read in spite of it.</summary>
    private static readonly Func<(long, long, long)> ReturnsLargeStruct = "closed".Thrice;

    private static (long, long, long) Thrice(this string text) => (text.Length, text.Length, text.Length);

    public static void Ready() => Console.WriteLine("Ready");

    /// <summary>Does one round of work now, and another for each line of input.</summary>
    public static void InRounds(Action round)
    {
        do
        {
            round();
            Ready();
        }
        while (Console.ReadLine() is not null);
    }

    /// <summary>Each round takes so many steps, numbered through.</summary>
    public static void Repeat(int steps, Action<int> step)
    {
        int done = 0;
        InRounds(() =>
        {
            for (int end = done + steps; done < end; done++)
            {
                step(done);
            }
        });
    }

    private static void Main(string[] args)
    {
        GC.KeepAlive(ReturnsLargeStruct);
        Type.GetType($"Incidents.{args[0]}", throwOnError: true)!.GetMethod("Run")!.CreateDelegate<Action>()();
    }
}
