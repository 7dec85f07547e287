using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Finds the monitor or Lock that a thread waits for. The runtime records only who holds one, so the waiter's stack must tell.</summary>
internal static class LockWaits
{
    private const string Monitor = "System.Threading.Monitor";
    private const string Lock = "System.Threading.Lock";

    /// <summary><paramref name="waiting"/> are the thread's innermost frames, as far as they are the runtime's.</summary>
    public static (ClrObject Lock, bool HasTimeout)? Find(StoppedThread thread, ClrStackFrame[] waiting)
    {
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
        ulong callerStart = thread.Frames.ElementAtOrDefault(Array.IndexOf(thread.Frames, entering[^1]) + 1)?.StackPointer ?? ulong.MaxValue;
        ClrObject[] locks = [.. thread.Roots
            .Where(root => root.StackFrame is { Method: not null } frame ? entering.Any(each => each.Method == frame.Method) : root.Address != 0 && root.Address < callerStart)
            .Select(root => root.Object).Where(found => found.IsValid && (!isLock || found.Type!.Name == Lock)).Distinct()];
        return locks is [ClrObject only] ? (only, hasTimeout) : null;
    }

    public static StoppedThread? HolderOf(ClrObject found, ThreadList threads)
    {
        if (found.Type!.Name == Lock && found.Type.GetFieldByName("_owningThreadId") is ClrInstanceField field && field.Read<uint>(found, interior: false) is > 0 and uint id)
        {
            // The field is unsigned where it holds the system's id of a thread, and signed where it holds the managed one.
            return field.ElementType == ClrElementType.Int32 ? threads.ByManagedId((int)id) : threads.BySystemId(id);
        }
        return threads.ByAddress(found.SyncBlock is { IsMonitorHeld: true } block ? block.HoldingThreadAddress : found.GetThinLock()?.Thread?.Address ?? 0);
    }
}
