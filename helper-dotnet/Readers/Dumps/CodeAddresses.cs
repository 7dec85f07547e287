using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Dumps;

internal static class CodeAddresses
{
    /// <summary>The first bytes of `mov r10, [rip + ...]`, with which the runtime's entry stubs begin on x64.</summary>
    private const ulong StubStart = 0x158B4C;

    /// <summary>The debugging library of .NET 10 crashes on the stub of a delegate that is closed over a static method's first argument and returns a large struct. MVC has one for each async action.</summary>
    public static ClrMethod? MethodAt(this ClrRuntime runtime, ulong address) =>
        (runtime.DataTarget.DataReader.ReadPointer(address) & 0xFFFFFF) == StubStart ? null : runtime.GetMethodByInstructionPointer(address);
}
