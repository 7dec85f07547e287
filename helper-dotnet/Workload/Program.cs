using Workload.Scenarios;

namespace Workload;

/// <summary>A small real program to profile.</summary>
internal static class Program
{
    private static readonly Dictionary<string, Action<TimeSpan>> Scenarios = new()
    {
        ["service"] = ServiceScenario.Run,
    };

    private static int Main(string[] args)
    {
        bool named = args.Length > 0 && !args[0].StartsWith('-');
        double seconds = (named ? args[1..] : args) switch
        {
            [] => 3,
            ["--seconds", string text] when double.TryParse(text, out double given) => given,
            _ => 0,
        };
        if (seconds is not (> 0 and <= 86_400) || !Scenarios.TryGetValue(named ? args[0] : "service", out Action<TimeSpan>? scenario))
        {
            Console.Error.WriteLine($"Usage: Workload [{string.Join('|', Scenarios.Keys)}] [--seconds S]");
            return 2;
        }
        scenario(TimeSpan.FromSeconds(seconds));
        return 0;
    }
}
