namespace Workload;

/// <summary>What the command line asks of a scenario.</summary>
internal sealed record Options(TimeSpan Duration, int? Work, double SlowdownPercent, int Threads, int Objects)
{
    /// <summary>Null if an option is unknown, out of range or not for this scenario.</summary>
    public static Options? Parse(string scenario, string[] args)
    {
        Options? options = new(TimeSpan.FromSeconds(3), Work: null, SlowdownPercent: 0, Threads: scenario == "cycle" ? 200 : 48, Objects: 100_000);
        for (int i = 0; i < args.Length && options is not null; i += 2)
        {
            double value = i + 1 < args.Length && double.TryParse(args[i + 1], out double given) ? given : double.NaN;
            options = (args[i], scenario, value) switch
            {
                ("--seconds", _, > 0 and <= 86_400) => options with { Duration = TimeSpan.FromSeconds(value) },
                ("--work", "hot-loop", >= 1 and <= 1e7) when !args.Contains("--seconds") => options with { Work = (int)value },
                ("--slowdown", "hot-loop", >= 0 and <= 10_000) => options with { SlowdownPercent = value },
                ("--threads", "deep" or "cycle", >= 1 and <= 1000) => options with { Threads = (int)value },
                ("--objects", "large-heap" or "long-chain", >= 100 and <= 1e8) => options with { Objects = (int)value },
                _ => null,
            };
        }
        return options;
    }
}
