using System.Diagnostics;
using System.Runtime;

namespace Cases.Sampler;

/// <summary>Tells the benchmark how much work has been done.</summary>
internal static class Progress
{
    private static long steps;

    public static void Count() => Interlocked.Increment(ref steps);

    /// <summary>Prints the greeting. Then it answers each line of input with the seconds, steps, compiled methods and <see cref="Micro.Ticks"/>.</summary>
    public static void Answer(string greeting) => new Thread(() =>
    {
        Console.WriteLine(greeting);
        var clock = Stopwatch.StartNew();
        while (Console.ReadLine() is not null)
        {
            Console.WriteLine($"{clock.Elapsed.TotalSeconds} {Interlocked.Read(ref steps)} {JitInfo.GetCompiledMethodCount()} {string.Join(' ', Micro.Ticks)}");
        }
        Environment.Exit(0);
    }).Start();
}
