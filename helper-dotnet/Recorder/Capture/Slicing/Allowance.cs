namespace Dotflame.Decoder.Capture.Slicing;

/// <summary>
/// The processor time, in seconds, that one kind of events may still take. Once it is spent, they rest until enough has been
/// earned for their next slice.
/// </summary>
internal sealed class Allowance(double share, double[] sliceSeconds)
{
    /// <summary>Events arrive in batches, so their rate is taken over about this long.</summary>
    private const double MemorySeconds = 0.25;
    private double left = ReserveFor(share);
    private double costPerSecond;
    private int slices;

    public bool IsSpent => left < 0;
    public bool CoversNextSlice => left >= costPerSecond * sliceSeconds[slices % sliceSeconds.Length];

    public void BeginSlice() => slices++;

    /// <summary>A program that uses less than a core is given the share of one.</summary>
    public void Pass(double seconds, double busyCores, double cost, bool isOn)
    {
        double earned = left + seconds * share * Math.Max(1, busyCores);
        left = (isOn ? Math.Min(earned, Math.Max(left, ReserveFor(share))) : earned) - cost;
        costPerSecond = isOn ? costPerSecond * Math.Exp(-seconds / MemorySeconds) + cost / MemorySeconds : costPerSecond;
    }

    /// <summary>A burst, such as a program's start, is recorded whole. In a recording of 10 s, that at most doubles the share.</summary>
    private static double ReserveFor(double share) => Math.Min(0.2, 10 * share);
}
