namespace Dotflame.Decoder.NetTrace;

/// <summary>Frames of the address tree that stand for no address. Links hold the hashes of their names, so those must not change.</summary>
internal static class MarkerFrames
{
    public const int None = 0;
    public const int OffCpu = -1;
    public const int NotSampled = -2;

    /// <summary>These three make all frames beneath them native details. The last is itself left out.</summary>
    public const int Collecting = -3, Compiling = -4, Hidden = -5;

    private static readonly string[] Names =
        ["[off CPU]", "[not sampled]", "[Garbage collection]", "[JIT compiler]", "", "[GC threads]", "[JIT threads]", "[profiler threads]", "[runtime threads]", "[native threads]"];

    public static string NameOf(int marker) => Names[~marker];

    /// <summary>The root of a stack without managed frames.</summary>
    public static int OfThreads(string kind) => Hidden - kind switch
    {
        SystemThreads.Gc or SystemThreads.BackgroundGc => 1,
        SystemThreads.Jit => 2,
        SystemThreads.Profiler => 3,
        SystemThreads.Runtime => 4,
        _ => 5,
    };
}
