using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Finds the monitor or Lock that a thread waits for. The runtime records only who holds one, so the waiter's stack must tell.</summary>
internal sealed class LockWaits(ClrRuntime runtime)
{
    private const string Monitor = "System.Threading.Monitor";
    private const string Lock = "System.Threading.Lock";
    private readonly Dictionary<ulong, int> numbers = [];

    public LockWait? Find(ClrThread thread, ClrStackFrame[] frames)
    {
        ClrStackFrame[] waiting = [.. frames.TakeWhile(frame => frame.Method!.Type?.Name is string type && IsOfWait(type))];
        ClrStackFrame[] entering = [.. waiting.Where(frame => frame.Method is { Type.Name: Monitor or Lock, Name: string name } && name.Contains("Enter"))];
        if (entering.Length == 0)
        {
            return null;
        }
        string[] methods = [.. entering.Select(frame => frame.Method!.Name!)];
        bool isLock = entering[0].Method!.Type.Name == Lock;
        // Every wait for a Lock is in TryEnterSlow, and only one that came through Enter is without end.
        bool hasTimeout = isLock ? !methods.Any(name => name.StartsWith("Enter")) : methods.Any(name => name.Contains("TryEnter") || name.Contains("Timeout"));
        // The caller may have any number of other locks in its variables, so only the frames of the wait count.
        ulong callerStart = frames.ElementAtOrDefault(Array.IndexOf(frames, entering[^1]) + 1)?.StackPointer ?? ulong.MaxValue;
        (ClrObject Object, long? Holder)[] locks = [.. thread.EnumerateStackRoots()
            .Where(root => root.StackFrame is { Method: not null } frame ? entering.Any(each => each.Method == frame.Method) : root.Address != 0 && root.Address < callerStart)
            .Select(root => root.Object).Where(found => found.IsValid && (!isLock || found.Type!.Name == Lock)).Distinct()
            .Select(found => (found, isLock ? HolderOfLock(found) : HolderOfMonitor(found)))];
        if (locks is not [var (awaited, holder)])
        {
            return null;
        }
        numbers.TryAdd(awaited.Address, numbers.Count + 1);
        // A thread that has just got the lock is still in these frames.
        return new LockWait(numbers[awaited.Address], awaited.Type!.Name ?? "", holder == thread.OSThreadId ? null : holder, hasTimeout);
    }

    private static bool IsOfWait(string type) => type.StartsWith("System.Threading.") || type.StartsWith("Interop+") || type == "ILStubClass";

    /// <summary>The field is unsigned where it holds the system's id of a thread, and signed where it holds the managed one.</summary>
    private long? HolderOfLock(ClrObject found)
    {
        if (found.Type!.GetFieldByName("_owningThreadId") is not ClrInstanceField field || field.Read<uint>(found, interior: false) is not (> 0 and uint id))
        {
            return null;
        }
        return runtime.Threads.FirstOrDefault(thread => thread.IsAlive && id == (field.ElementType == ClrElementType.Int32 ? (uint)thread.ManagedThreadId : thread.OSThreadId))?.OSThreadId;
    }

    private long? HolderOfMonitor(ClrObject found) => found.SyncBlock is { IsMonitorHeld: true } block
        ? runtime.Threads.FirstOrDefault(thread => thread.Address == block.HoldingThreadAddress && thread.IsAlive)?.OSThreadId
        : found.GetThinLock()?.Thread?.OSThreadId;
}
