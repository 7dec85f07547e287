using System.Runtime.CompilerServices;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Dumps;

/// <summary>
/// The debugging library of .NET 10 crashes when it lists the roots of a frame that it has reached through the record of a throw,
/// as in every crashed thread. So such a thread gets the registers of the method that threw, and its walk starts there.
/// </summary>
internal static class ThrowingThreads
{
    private const int MostFrames = 1000;
    private static readonly ConditionalWeakTable<ClrThread, ClrStackFrame[]> WholeStacks = [];

    /// <summary>With those that a walk no longer passes.</summary>
    public static ClrStackFrame[] FramesOf(ClrThread thread) => WholeStacks.TryGetValue(thread, out ClrStackFrame[]? frames) ? frames : Walk(thread, includeContext: false);

    public static void StepOut(ClrRuntime runtime)
    {
        foreach (ClrThread thread in runtime.Threads.Where(thread => thread.IsAlive && !WholeStacks.TryGetValue(thread, out _)))
        {
            ClrStackFrame[] frames = Walk(thread, includeContext: false);
            // A handler further out than the thrower has left that frame behind, and its roots are not listed.
            int thrower = Enumerable.Range(0, frames.Length).LastOrDefault(at => at > 0 && frames[at - 1].FrameName == "SoftwareExceptionFrame"
                && (frames.ElementAtOrDefault(at - 2)?.Method is not ClrMethod inner || inner.Type?.Name == "System.Runtime.EH" || inner.MethodDesc == frames[at].Method?.MethodDesc));
            if (thrower > 0 && runtime.DataTarget.DataReader is ContextReader reader)
            {
                reader.Contexts[thread.OSThreadId] = Walk(thread, includeContext: true)[thrower].Context.ToArray();
                WholeStacks.Add(thread, frames);
            }
        }
    }

    private static ClrStackFrame[] Walk(ClrThread thread, bool includeContext) => [.. thread.EnumerateStackTrace(includeContext, MostFrames)];
}
