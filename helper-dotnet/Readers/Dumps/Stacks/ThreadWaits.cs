using System.Text.RegularExpressions;
using Microsoft.Diagnostics.Runtime;
using Microsoft.Diagnostics.Runtime.Interfaces;

namespace Dotflame.Decoder.Stacks;

/// <summary>Finds what each blocked thread waits for, from the objects in the frames of its wait.</summary>
internal sealed partial class ThreadWaits(ThreadList threads, Resources resources, CodeReader code)
{
    private const string ReaderWriterLock = "System.Threading.ReaderWriterLockSlim";
    private const int MostLocksOfThread = 10_000;

    /// <summary>How much of the stack the runtime's own code uses while it waits for a static constructor.</summary>
    private const ulong NativeStackBytes = 4096;

    private readonly ILookup<ulong, (StoppedThread Thread, ClrType Type)> initializing = threads.All
        .SelectMany(thread => thread.Frames.Where(frame => frame.Method!.IsClassConstructor).Select(frame => (thread, frame.Method!.Type))).ToLookup(each => each.Type.MethodTable);
    private readonly Dictionary<ulong, Resource> constructors = [];
    private readonly List<(StoppedThread Thread, ClrObject Lock, string Way)> atReaderWriterLocks = [];

    public void Find()
    {
        Array.ForEach(threads.All, Find);
        ILookup<ulong, StoppedThread> writers = atReaderWriterLocks.Where(each => each.Way == "Write").ToLookup(each => each.Lock.Address, each => each.Thread);
        ILookup<long?, StoppedThread>? readers = null;
        foreach ((StoppedThread thread, ClrObject target, string way) in atReaderWriterLocks)
        {
            readers ??= FindReaders(target.Type!);
            (StoppedThread? writer, StoppedThread? upgrader) = (threads.ByManagedId(target.Number<int>("_writeLockOwnerId")), threads.ByManagedId(target.Number<int>("_upgradeLockOwnerId")));
            // A waiting writer keeps new readers out, and an upgrading thread does not wait for itself.
            IEnumerable<StoppedThread?> Holders() => writer is not null ? [writer]
                : way == "Write" ? readers[target.Number<long>("_lockID")].Append(upgrader).Where(holder => holder != thread)
                : way == "UpgradeableRead" && upgrader is not null ? [upgrader] : writers[target];
            thread.Awaited = resources.Of(WaitKind.ReaderWriterLock, target, Holders, upgrader == thread ? "Upgrade" : way);
            thread.Awaited.IsOpen |= writer is null && way != "Write" && writers[target].Any(each => each.HasTimeout);
        }
    }

    private void Find(StoppedThread thread)
    {
        ClrStackFrame[] waiting = [.. thread.Frames.TakeWhile(frame => OfWait().IsMatch(frame.Method!.Type?.Name ?? ""))];
        // The object of this type in a frame of the wait, and whether that wait gives up.
        ClrObject? At(string method, string type)
        {
            ClrStackFrame[] frames = Array.FindAll(waiting, frame => frame.Method!.Signature?.Contains(method, StringComparison.Ordinal) == true);
            if (frames.Length == 0 || thread.RootsOf(frames).Where(found => found.Is(type)).ToArray() is not [ClrObject only])
            {
                return null;
            }
            thread.HasTimeout = HasTimeout(thread, waiting, frames[^1]);
            return only;
        }
        if (LockWaits.Find(thread, waiting) is var (entered, hasTimeout))
        {
            // A thread that has just got the lock is still in these frames.
            StoppedThread? holder = LockWaits.HolderOf(entered, threads);
            (thread.Awaited, thread.HasTimeout) = (resources.Of(WaitKind.Lock, entered, () => holder == thread ? [] : [holder], holder == thread ? "taken" : ""), hasTimeout);
        }
        else if ((At("Task.SpinThenBlockingWait(", "System.Threading.Tasks.Task+SetOn") ?? At("Task.WaitAllBlockingCore(", "System.Threading.Tasks.Task+SetOn")) is ClrObject taskEvent)
        {
            thread.TaskEvent = taskEvent;
        }
        else if (waiting.Any(frame => frame.Method!.Type.Name == "System.Threading.SemaphoreSlim") && At("NoTimeValidation(", MethodCode.BlockingCollection) is ClrObject queue)
        {
            thread.Awaited = resources.Of(waiting.Any(frame => frame.Method!.Name == "TryAddWithNoTimeValidation") ? WaitKind.FullChannel : WaitKind.EmptyChannel, queue);
            // Add and Take only call a Try method, and are soon inlined.
            thread.HasTimeout = HasTimedSource(thread, waiting)
                || (waiting[^1].Method!.Name!.StartsWith("Try", StringComparison.Ordinal) && code.Of(thread.Frames.ElementAtOrDefault(waiting.Length)?.Method)?.TriesQueue != false);
        }
        else if (At("SemaphoreSlim.Wait", "System.Threading.SemaphoreSlim") is ClrObject semaphore && semaphore.Number<int>("m_currentCount") == 0)
        {
            thread.Awaited = resources.Of(WaitKind.Semaphore, semaphore);
        }
        else if (At("ReaderWriterLockSlim.TryEnter", ReaderWriterLock) is ClrObject target && waiting.Any(frame => frame.Method!.Name == "WaitOnEvent"))
        {
            atReaderWriterLocks.Add((thread, target, waiting.Select(frame => WayOfEntering().Match(frame.Method!.Name ?? "")).First(way => way.Success).Groups[1].Value));
        }
        else if (At("System.Threading.Thread.Join", "System.Threading.Thread") is ClrObject joined)
        {
            thread.Awaited = resources.Of(WaitKind.Thread, joined, () => [threads.ByManagedId(joined.Number<int>("_managedThreadId"))]);
        }
        else if (At("Registrations.WaitForCallback", "System.Threading.CancellationTokenSource+Registrations") is ClrObject callbacks && callbacks.Get("Source") is { } source)
        {
            (thread.Awaited, thread.HasTimeout) = (resources.Of(WaitKind.Callback, source, () => [threads.ByManagedId(callbacks.Number<int>("ThreadIDExecutingCallbacks"))]), false);
        }
        else if (initializing.Count > 0)
        {
            thread.Awaited = ConstructorAwaitedBy(thread);
        }
    }

    /// <summary>An overload without a time-out only calls one with, and is soon inlined. The caller's IL then tells which was meant.</summary>
    private bool HasTimeout(StoppedThread thread, ClrStackFrame[] waiting, ClrStackFrame wait)
    {
        int outer = Array.IndexOf(waiting, wait);
        while (outer + 1 < waiting.Length && WaitMethod().IsMatch(waiting[outer + 1].Method!.Name ?? ""))
        {
            outer++;
        }
        return HasTimedSource(thread, waiting[..(outer + 1)])
            || (TimeParameter().IsMatch(waiting[outer].Method!.Signature ?? "") && code.Of(thread.Frames.ElementAtOrDefault(outer + 1)?.Method)?.WaitsOnlyWithoutEnd != true);
    }

    private static bool HasTimedSource(StoppedThread thread, ClrStackFrame[] frames) =>
        thread.RootsOf(frames).Any(found => found.Is("System.Threading.CancellationTokenSource") && found.IsTimedSource());

    /// <summary>Each thread lists the locks that it reads under, by their ids.</summary>
    private ILookup<long?, StoppedThread> FindReaders(ClrType lockType)
    {
        IEnumerable<long?> LocksOf(StoppedThread thread)
        {
            IClrValue? entry = lockType.ThreadStaticFields.FirstOrDefault(field => field.Name == "t_rwc")?.ReadObject(thread.Clr);
            for (int step = 0; entry?.Type is not null && step < MostLocksOfThread; step++, entry = entry.Get("next"))
            {
                if (entry.Number<int>("readercount") > 0)
                {
                    yield return entry.Number<long>("lockID");
                }
            }
        }
        return threads.All.SelectMany(LocksOf, (thread, id) => (thread, id)).ToLookup(each => each.id, each => each.thread);
    }

    /// <summary>That wait is in native code, whose part of the stack has the type's address.</summary>
    private Resource? ConstructorAwaitedBy(StoppedThread thread)
    {
        if (thread is not { Clr.GCMode: GCMode.Preemptive, Top: ClrStackFrame top, Frames: [ClrStackFrame first, ..] }
            || !(first.Method!.Name!.StartsWith("InitClass", StringComparison.Ordinal) || top is { FrameName: "HelperMethodFrame", Method: null } or { FrameName: "PrestubMethodFrame" or "DynamicHelperFrame" }))
        {
            return null;
        }
        IDataReader memory = thread.Clr.Runtime.DataTarget.DataReader;
        for (ulong slot = top.StackPointer; slot > top.StackPointer - NativeStackBytes; slot -= (ulong)memory.PointerSize)
        {
            if (initializing[memory.ReadPointer(slot)].FirstOrDefault(each => each.Thread != thread) is (StoppedThread holder, ClrType type))
            {
                constructors.TryAdd(type.MethodTable, new Resource(WaitKind.StaticConstructor) { Type = type.Name ?? "", Holders = [holder] });
                return constructors[type.MethodTable];
            }
        }
        return null;
    }

    [GeneratedRegex(@"^(System\.Threading\.(?!ExecutionContext)|System\.Collections\.Concurrent\.BlockingCollection|System\.Runtime\.CompilerServices\.\w*(Awaiter|Awaitable)|Interop\+|ILStubClass$)")]
    private static partial Regex OfWait();

    [GeneratedRegex("Wait|Enter|Join|Result|HandleNonSuccess")]
    private static partial Regex WaitMethod();

    [GeneratedRegex(@"\(.*(Int32|Int64|TimeSpan|TimeoutTracker)")]
    private static partial Regex TimeParameter();

    [GeneratedRegex(@"^TryEnter(\w+)Lock")]
    private static partial Regex WayOfEntering();
}
