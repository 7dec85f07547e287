namespace Incidents;

/// <summary>Spends nearly all its time in a helper of the runtime, which leaves no record on the stack.</summary>
internal static class Cosines
{
    public static double Sum { get; private set; }

    public static void Run()
    {
        Program.Ready();
        for (double angle = 1e300; ; angle *= 0.9999999999)
        {
            Sum += Math.Cos(angle);
        }
    }
}
