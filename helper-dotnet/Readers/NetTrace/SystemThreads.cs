namespace Dotflame.Decoder.NetTrace;

/// <summary>The runtime's threads that run no code of the program, so not the finalizer, the pool or the timer.</summary>
internal static class SystemThreads
{
    public const string Gc = "gc", BackgroundGc = "background-gc", Jit = "jit", Profiler = "profiler", Runtime = "runtime", Other = "native";

    /// <summary>The names are in coreclr and libSystem.Native of .NET 8 and 10; `.NET Background` is .NET 5's. Linux keeps 15 bytes of a name.</summary>
    public static string KindOf(string? name) => name?[..Math.Min(name.Length, 15)] switch
    {
        ".NET Server GC" => Gc,
        ".NET BGC" or ".NET Background" => BackgroundGc,
        ".NET Tiered Com" => Jit,
        ".NET EventPipe" or ".NET Counter Po" => Profiler,
        ".NET Debugger" or ".NET DebugPipe" or ".NET SynchManag" or ".NET SigHandler" or ".NET Stack over" => Runtime,
        _ => Other,
    };
}
