using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>
/// Finds the methods that were posted to a thread's SynchronizationContext. Once an await has finished, nothing says where its
/// method was queued, and every context has its own kind of queue. So the objects near each context are searched for it.
/// </summary>
internal static class PostedMethods
{
    private const int MostHops = 14, MostObjects = 200_000;

    public static void Find(ThreadList threads, AsyncMethods methods, Resources resources)
    {
        IGrouping<ClrObject, StoppedThread>[] contexts = [.. threads.All
            .Select(thread => (Thread: thread, Context: thread.Managed.Get("_synchronizationContext"))).Where(each => each.Context is not null).GroupBy(each => (ClrObject)each.Context!, each => each.Thread)];
        if (!contexts.Any(context => context.Any(thread => thread.Awaited is not null)) || !methods.ByBox.Values.Any(method => method.IsReady))
        {
            return;
        }
        foreach (IGrouping<ClrObject, StoppedThread> context in contexts)
        {
            foreach (AsyncMethod method in QueuedNear(context.Key, methods, MostObjects / contexts.Length))
            {
                // Several contexts can share a queue, and then any of their threads may run it.
                method.Awaited ??= resources.Of(WaitKind.Context, context.Key);
                method.Awaited.Holders.UnionWith(context);
            }
        }
    }

    private static IEnumerable<AsyncMethod> QueuedNear(ClrObject context, AsyncMethods methods, int mostObjects)
    {
        HashSet<ulong> seen = [context];
        for (Queue<(ClrObject From, int Hops)> open = new([(context, 0)]); open.TryDequeue(out var next);)
        {
            foreach (ClrObject found in next.From.EnumerateReferences(considerDependantHandles: false).TakeWhile(_ => seen.Count < mostObjects))
            {
                if (methods.ByBox.TryGetValue(found, out AsyncMethod? method))
                {
                    // A window may also keep the task in a field. What is posted after a task has ended is a delegate.
                    if (method is { IsReady: true, Awaited: null or { Kind: WaitKind.Context } } && (next.From.Is("System.Action") || !method.Awaiter.IsTask()))
                    {
                        yield return method;
                    }
                }
                else if (next.Hops < MostHops && found.Type is { ContainsPointers: true, Name: not "System.Threading.Thread" } && seen.Add(found) && !found.IsTask())
                {
                    open.Enqueue((found, next.Hops + 1));
                }
            }
        }
    }
}
