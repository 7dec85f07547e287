using System.Runtime.CompilerServices;

namespace Incidents;

/// <summary>Its work is in a method that has no frame. Beside it, a loop that only paces itself fails in each round.</summary>
internal static class InlinedWork
{
    private sealed record Reading(double Height, int Sensor);

    private static Reading last = new(0, 0);

    public static void Run()
    {
        new Thread(Poll).Start();
        Program.Ready();
        while (true)
        {
            last = new Reading(Measure(last.Height), last.Sensor);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static double Measure(double height)
    {
        for (int step = 0; step < 1000; step++)
        {
            height = Math.Sin(height + step);
        }
        return height;
    }

    private static void Poll()
    {
        while (true)
        {
            try
            {
                _ = int.Parse("none", null);
            }
            catch (FormatException)
            {
                // There is no news yet.
            }
            Thread.Sleep(100);
        }
    }
}
