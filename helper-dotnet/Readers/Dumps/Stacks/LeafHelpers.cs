using System.Runtime.InteropServices;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Dumps;

/// <summary>
/// The runtime's quick helpers, which allocate, copy or store a reference, leave no record on the stack. A thread that was
/// stopped in one has no frames and no roots for the debugging library, until its registers are those of the helper's caller.
/// </summary>
internal static class LeafHelpers
{
    private const int MostWords = 256;

    /// <summary>Call it before a thread's frames or roots are read.</summary>
    public static void StepOut(ClrRuntime runtime)
    {
        LeaveHelpers(runtime);
        ThrowingThreads.StepOut(runtime);
    }

    private static void LeaveHelpers(ClrRuntime runtime)
    {
        if (runtime.DataTarget.DataReader is not ContextReader { Architecture: Architecture.X64 } reader)
        {
            return;
        }
        foreach (ClrThread thread in runtime.Threads.Where(thread => thread.IsAlive && thread.GCMode == GCMode.Cooperative))
        {
            byte[] bytes = new byte[AMD64Context.Size];
            if (Depth(thread) > 0 || !reader.GetThreadContext(thread.OSThreadId, 0x100003, bytes))
            {
                continue;
            }
            AMD64Context stopped = MemoryMarshal.Read<AMD64Context>(bytes);
            int DepthFrom(ulong slot)
            {
                AMD64Context caller = stopped with { Rip = reader.ReadPointer(slot), Rsp = slot + 8, Rbp = FrameAbove(reader, stopped.Rbp, slot) };
                reader.Contexts[thread.OSThreadId] = MemoryMarshal.AsBytes(new Span<AMD64Context>(ref caller)).ToArray();
                return Depth(thread);
            }
            // From a stale return address the walk soon fails.
            ulong[] slots = [.. Enumerable.Range(0, MostWords).Select(word => stopped.Rsp + 8UL * (ulong)word).Where(slot => runtime.MethodAt(reader.ReadPointer(slot)) is not null)];
            if (slots.Length > 0)
            {
                DepthFrom(slots.MaxBy(DepthFrom));
            }
        }
    }

    /// <summary>A helper that keeps a frame of its own has saved its caller's.</summary>
    private static ulong FrameAbove(IDataReader reader, ulong frame, ulong slot)
    {
        for (int step = 0; step < MostWords && frame < slot; step++)
        {
            frame = reader.ReadPointer(frame);
        }
        return frame;
    }

    private static int Depth(ClrThread thread) => thread.EnumerateStackTrace(includeContext: false, MostWords).Count(frame => frame.Method is not null);
}
