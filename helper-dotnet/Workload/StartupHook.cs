using Workload.Scenarios;

/// <summary>Gives any program a million more objects, when DOTNET_STARTUP_HOOKS names this assembly. The runtime fixes the name, without a namespace.</summary>
internal static class StartupHook
{
    public static object? Held { get; private set; }

    public static void Initialize() => Held = LargeHeap.BuildOrders(1_000_000);
}
