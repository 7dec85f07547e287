using System.Diagnostics;

namespace Cases.Regression;

internal static class Cpu
{
    public static double Result { get; private set; }

    /// <summary>Fixed managed work of roughly a millisecond a round.</summary>
    public static void Burn(int rounds)
    {
        double sum = 0;
        for (long step = 0; step < rounds * 400_000L; step++)
        {
            sum += Math.Sqrt(step);
        }
        Result = sum;
    }

    /// <summary>For `while (isDue())`, so that the work is called from the scenario's own frame.</summary>
    public static Func<bool> For(int ms)
    {
        var watch = Stopwatch.StartNew();
        return () => watch.ElapsedMilliseconds < ms;
    }
}
