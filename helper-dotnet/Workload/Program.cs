using Workload.Scenarios;

namespace Workload;

/// <summary>A small real program to profile.</summary>
internal static class Program
{
    private static readonly Dictionary<string, Action<Options>> Scenarios = new()
    {
        ["service"] = options => ServiceScenario.Run(options.Duration),
        ["hot-loop"] = HotLoop.Run,
        ["after-inlined"] = AfterInlined.Run,
        ["sync-over-async"] = SyncOverAsync.Run,
        ["lock"] = ContendedLock.Run,
        ["allocations"] = AllocationStorm.Run,
        ["exceptions"] = ExceptionStorm.Run,
        ["exception-flood"] = ExceptionStorm.Flood,
        ["rethrows"] = _ => Rethrows.Run(),
        ["compiled-rule"] = _ => CompiledRule.Run(),
        ["healthy"] = HealthyService.Run,
        ["deep"] = DeepStacks.Run,
        ["awaits"] = _ => Awaits.Run(),
        ["yield"] = _ => SharedYield.Run(),
        ["leak-static"] = options => Leaks.Run(options, Leaks.OpenSession),
        ["leak-event"] = options => Leaks.Run(options, Leaks.ShowPrices),
        ["leak-timer"] = options => Leaks.Run(options, Leaks.WatchDelivery),
        ["leak-finalizer"] = options => Leaks.Run(options, Leaks.ScanLabel),
        ["leak-callback"] = options => Leaks.Run(options, Leaks.CloseAtShutdown),
        ["pending-calls"] = options => Leaks.Run(options, Leaks.RemindLater),
        ["churn"] = options => Leaks.Run(options, _ => { }),
        ["large-heap"] = options => LargeHeap.Hold(options, LargeHeap.BuildOrders),
        ["long-chain"] = options => LargeHeap.Hold(options, LargeHeap.BuildChain),
        ["deadlock"] = Hangs.DeadlockOfTwo,
        ["deadlock-of-three"] = Hangs.DeadlockOfThree,
        ["timed-cycles"] = Hangs.TimedCycles,
        ["never-completes"] = Hangs.NeverCompletes,
        ["native-work"] = NativeWork.Run,
        ["native-leak"] = ResidentSizes.NativeLeak,
        ["native-churn"] = ResidentSizes.NativeChurn,
        ["native-warm-up"] = ResidentSizes.WarmUp,
        ["managed-leak"] = ResidentSizes.ManagedLeak,
        ["known-parts"] = ResidentSizes.KnownParts,
        ["spike"] = Spike.Run,
        ["micro"] = Micro.Run,
        ["soak"] = Soak.Run,
        ["cycle"] = Cycle.Run,
        ["lines"] = PlantedLines.Run,
        ["await-lines"] = PlantedLines.RunAwaits,
    };

    private static int Main(string[] args)
    {
        bool named = args.Length > 0 && !args[0].StartsWith('-');
        string name = named ? args[0] : "service";
        if (Options.Parse(name, named ? args[1..] : args) is not Options options || !Scenarios.TryGetValue(name, out Action<Options>? scenario))
        {
            Console.Error.WriteLine($"Usage: Workload [{string.Join('|', Scenarios.Keys)}] [--seconds S]");
            Console.Error.WriteLine("       Workload hot-loop --work N [--slowdown PERCENT]");
            Console.Error.WriteLine("       Workload deep|cycle [--seconds S] [--threads N]");
            Console.Error.WriteLine("       Workload large-heap|long-chain [--seconds S] [--objects N]");
            return 2;
        }
        scenario(options);
        return 0;
    }
}
