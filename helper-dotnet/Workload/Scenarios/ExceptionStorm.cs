using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Workload.Scenarios;

/// <summary>Uses exceptions for input that is often wrong.</summary>
internal static class ExceptionStorm
{
    private const int LinesPerBatch = 40;
    private static readonly string[] Lines = ["12", "a dozen", "n/a", "some"];

    public static void Run(Options options) => Run(options, rests: true);

    public static void Flood(Options options)
    {
        Console.WriteLine("Ready");
        Run(options, rests: false);
    }

    private static void Run(Options options, bool rests)
    {
        long rejected = 0;
        for (var clock = Stopwatch.StartNew(); clock.Elapsed < options.Duration;)
        {
            rejected += ImportBatch();
            // Keeps the trace small enough that no event is lost.
            Thread.Sleep(rests ? 1 : 0);
        }
        Console.WriteLine($"Rejected {rejected} lines.");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int ImportBatch()
    {
        int rejected = 0;
        for (int line = 0; line < LinesPerBatch; line++)
        {
            try
            {
                ParseQuantity(Lines[line % Lines.Length]);
            }
            catch (FormatException)
            {
                rejected++;
            }
        }
        return rejected;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int ParseQuantity(string text) => int.TryParse(text, out int quantity) ? quantity : throw new FormatException("That is not a quantity.");
}
