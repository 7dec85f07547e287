using Microsoft.Diagnostics.Runtime;
using Microsoft.Diagnostics.Runtime.Interfaces;

namespace Dotflame.Decoder.Stacks;

internal enum WaitKind { Lock, Semaphore, ReaderWriterLock, Task, Thread, Context, StaticConstructor, Callback, FullChannel, EmptyChannel }

/// <summary>Something to wait for. Its holders are those who must go on before the wait can end.</summary>
internal sealed class Resource(WaitKind kind, IClrValue? target = null)
{
    public WaitKind Kind => kind;
    public IClrValue? Target => target;
    public string Type { get; init; } = target?.Type?.Name ?? "";
    public string? Name { get; set; }
    public HashSet<Party> Holders { get; init; } = [];

    /// <summary>The methods from which its holders were inferred.</summary>
    public HashSet<ClrMethod> InferredFrom { get; } = [];

    /// <summary>One holder is enough to end the wait.</summary>
    public bool NeedsOne => kind is WaitKind.Semaphore or WaitKind.Context or WaitKind.FullChannel;

    /// <summary>It may have holders that were not found, so that no deadlock can be claimed.</summary>
    public bool IsOpen { get; set; }
}

/// <summary>A thread or an async method.</summary>
internal abstract class Party
{
    public Resource? Awaited { get; set; }
    public bool HasTimeout { get; set; }

    /// <summary>Those whose tasks it waits for. It is bound to one if nothing else can end its wait.</summary>
    public List<(Party Party, bool IsBound)> Callees { get; } = [];
}

internal sealed class StoppedThread : Party
{
    public StoppedThread(ClrThread thread, IClrValue? managed)
    {
        ClrStackFrame[] all = Dumps.ThrowingThreads.FramesOf(thread);
        (Clr, Managed, Top, Frames) = (thread, managed, all.FirstOrDefault(), Array.FindAll(all, frame => frame.Method is not null));
    }

    public ClrThread Clr { get; }

    /// <summary>Its System.Threading.Thread.</summary>
    public IClrValue? Managed { get; }

    /// <summary>The innermost frame, which may be a marker of the runtime. <see cref="Frames"/> has only methods.</summary>
    public ClrStackFrame? Top { get; }
    public ClrStackFrame[] Frames { get; }
    public ClrStackRoot[] Roots => field ??= [.. Clr.EnumerateStackRoots()];

    /// <summary>The event that a task will set to wake it.</summary>
    public ulong TaskEvent { get; set; }

    public IEnumerable<ClrObject> RootsOf(params ClrStackFrame[] frames) => Roots
        .Where(root => frames.Any(frame => frame.StackPointer == root.StackFrame?.StackPointer)).Select(root => root.Object).Where(found => found.IsValid).Distinct();
}

/// <summary>One call that stands at an await. <paramref name="state"/> is the number of that await.</summary>
internal sealed class AsyncMethod(ClrObject box, IClrValue machine, ClrMethod? step, int state) : Party
{
    public ClrObject Box => box;
    public IClrValue Machine => machine;
    public ClrMethod? Step => step;
    public int State => state;
    public IClrValue? Awaiter { get; init; }

    /// <summary>Its await has finished, and it has yet to resume.</summary>
    public bool IsReady { get; set; }

    /// <summary>The first method that awaits it, whose chain it continues.</summary>
    public AsyncMethod? Caller { get; set; }
}
