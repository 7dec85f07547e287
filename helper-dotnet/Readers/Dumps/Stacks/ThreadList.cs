using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>The living threads, by each of the ids that the runtime's data knows them by.</summary>
internal sealed class ThreadList
{
    private readonly ILookup<int, StoppedThread> byManagedId;
    private readonly ILookup<ulong, StoppedThread> bySystemId, byAddress;

    public ThreadList(ClrRuntime runtime)
    {
        ILookup<int?, ClrObject> managed = runtime.EnumerateHandles()
            .Where(handle => handle is { HandleKind: ClrHandleKind.Strong, Object.Type.Name: "System.Threading.Thread" })
            .ToLookup(handle => handle.Object.Number<int>("_managedThreadId"), handle => handle.Object);
        All = [.. runtime.Threads.Where(thread => thread.IsAlive).Select(thread => new StoppedThread(thread, managed[thread.ManagedThreadId].FirstOrDefault()))];
        byManagedId = All.ToLookup(thread => thread.Clr.ManagedThreadId);
        bySystemId = All.ToLookup(thread => (ulong)thread.Clr.OSThreadId);
        byAddress = All.ToLookup(thread => thread.Clr.Address);
    }

    public StoppedThread[] All { get; }

    public StoppedThread? ByManagedId(int? id) => id is > 0 ? byManagedId[id.Value].FirstOrDefault() : null;

    public StoppedThread? BySystemId(ulong id) => bySystemId[id].FirstOrDefault();

    public StoppedThread? ByAddress(ulong address) => byAddress[address].FirstOrDefault();
}
