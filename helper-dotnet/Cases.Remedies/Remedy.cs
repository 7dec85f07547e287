using System.Runtime.CompilerServices;

namespace Cases.Remedies;

internal static class Remedy
{
    /// <summary>Whether the program follows the advice.</summary>
    public static readonly bool IsFollowed = Environment.GetEnvironmentVariable("CASES_FIXED") == "1";

    /// <summary>Beside the program, since a temporary folder may lie in memory, where a flush costs nothing.</summary>
    public static string NewFile() => Path.Combine(AppContext.BaseDirectory, $"{Environment.ProcessId}.data");

    /// <summary>Work that the JIT can neither drop nor shorten.</summary>
    public static double Compute(int steps)
    {
        double value = 1;
        for (int step = 0; step < steps; step++)
        {
            value = (value * 1.000001) + 0.1;
        }
        return value;
    }
}

/// <summary>Takes one step after another, on one thread or several.</summary>
internal abstract class Worker(int threads = 1) : SteadyCase
{
    protected override TimeSpan LongestWarmUp => TimeSpan.FromSeconds(2);

    protected abstract void Step(int number);

    protected override void Run()
    {
        for (int thread = 1; thread < threads; thread++)
        {
            Threads.Start("Worker", Loop);
        }
        Loop();
    }

    /// <summary>Not optimised, so that no step is inlined here.</summary>
    [MethodImpl(MethodImplOptions.NoOptimization)]
    private void Loop()
    {
        for (int number = 0; ; number = (number + 1) % 1_000_000)
        {
            using Tally.Timing timing = Work.Time();
            Step(number);
        }
    }
}

internal abstract class Service : ServiceCase
{
    private static readonly Lazy<HttpClient> Client = new(Dependencies.NewHttpClient);

    protected static HttpClient Upstream => Client.Value;

    protected override TimeSpan LongestWarmUp => TimeSpan.FromSeconds(3);
}
