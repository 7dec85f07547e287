namespace Dotflame.Decoder.NetTrace;

/// <summary>What the samples of dotflame's own sampler hold beyond the runtime's. This is a stored format: see docs/reference.md.</summary>
internal static class SampledFrames
{
    /// <summary>Addresses that no code can have.</summary>
    public const ulong Kernel = 0x1000;
    public const ulong Stub = 0x2000;
    public const ulong Broken = 0x3000;
    public const string StubName = "runtime stub";

    /// <summary>The id of a native library's module is this plus its address.</summary>
    public const ulong NativeModule = 0xDFul << 48;

    /// <summary>In place of the microseconds for which a sample of a running thread stands.</summary>
    public const int Waiting = 0;
    public const int Ended = -1;

    public static IEnumerable<(ulong Address, string Name)> Names => [(Kernel, "kernel"), (Stub, StubName), (Broken, "broken stack")];
}
