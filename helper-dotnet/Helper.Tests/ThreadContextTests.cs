using System.Runtime.InteropServices;
using Dotflame.Decoder.Stacks;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Tests;

/// <summary>The layouts of systems that the other tests seldom run on.</summary>
public sealed class ThreadContextTests
{
    [Fact]
    public void Arm64RegistersReachTheirFields()
    {
        Arm64Context context = MemoryMarshal.Read<Arm64Context>(ThreadContexts.OfArm64([.. Enumerable.Range(100, ThreadContexts.Words).Select(number => (ulong)number)]));
        Assert.Equal([100, 128, 129, 130, 131, 132, 133], new[] { context.X0, context.X28, context.Fp, context.Lr, context.Sp, context.Pc, context.Cpsr });
    }

    [Fact]
    public void AWindowsThreadEntryHasTheOffsetsOfA64BitSystem() =>
        Assert.Equal([20, 110, 112], new[] { "ThreadId", "ContextBytes", "Context" }.Select(field => (int)Marshal.OffsetOf<WindowsSnapshot.ThreadEntry>(field)));
}
