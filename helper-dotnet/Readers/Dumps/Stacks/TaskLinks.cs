using Microsoft.Diagnostics.Runtime;
using Microsoft.Diagnostics.Runtime.Interfaces;

namespace Dotflame.Decoder.Stacks;

/// <summary>Finds who waits for each async method, running task, semaphore and channel. A task does not say what it waits for, but its continuations say who waits for it.</summary>
internal sealed class TaskLinks(ThreadList threads, AsyncMethods methods, Resources resources)
{
    private const int MostLinks = 1_000_000;
    private static readonly string[] ContinuationFields = ["_target", "m_action", "_continuation", "m_task"];

    /// <summary>The tasks that cannot end before the one that they follow.</summary>
    private static readonly string[] BoundTasks = ["+WhenAllPromise", ".UnwrapPromise", ".Continuation", "+ValueTaskSourceAsTask", "+CancellationPromise"];

    private readonly ILookup<ulong, StoppedThread> byEvent = threads.All.Where(thread => thread.TaskEvent != 0).ToLookup(thread => thread.TaskEvent);

    public void Link()
    {
        foreach (AsyncMethod method in methods.ByBox.Values)
        {
            LinkTask(method, method.Box);
        }
        foreach (StoppedThread thread in threads.All)
        {
            foreach (ClrObject task in TasksRunBy(thread))
            {
                LinkTask(thread, task);
            }
        }
        methods.Queues.ForEach(LinkQueue);
        methods.Sources.ForEach(LinkSource);
        CutCircles();
        Dictionary<Party, Resource> ofOne = [];
        foreach (Party party in methods.ByBox.Values.Concat<Party>(threads.All).Where(party => party.Awaited is null))
        {
            // The chain shows a method's own callees. The others are something that it waits for.
            (Party Party, bool IsBound)[] others = [.. party.Callees.Where(callee => (callee.Party as AsyncMethod)?.Caller != party)];
            if (others.Length > 0)
            {
                bool isBound = others.Any(callee => callee.IsBound);
                var task = new Resource(WaitKind.Task) { Holders = [.. others.Where(callee => callee.IsBound == isBound).Select(callee => callee.Party)] };
                party.Awaited = others.Length > 1 || ofOne.TryAdd(others[0].Party, task) ? task : ofOne[others[0].Party];
                party.HasTimeout |= !isBound;
            }
            else if (party is AsyncMethod method && method.Awaiter.Is("System.Threading.Channels.") && method.Awaiter.Get("_continuation") is not null)
            {
                // A channel takes an operation out of its queue to finish it.
                method.IsReady = true;
            }
        }
    }

    private void LinkTask(Party callee, ClrObject task)
    {
        IClrValue? promise = AsyncMethods.PromiseOf(task) ?? AsyncMethods.PromiseOf(task.Get("StateMachine"));
        foreach ((Party waiter, bool isBound) in WaitersFrom(promise.Get("_continuationState") ?? task.Get("m_continuationObject")))
        {
            waiter.Callees.Add((callee, isBound));
            if (callee is AsyncMethod method)
            {
                method.Caller ??= waiter as AsyncMethod;
            }
        }
    }

    /// <summary>A thread's frames also hold the tasks that it waits for or has started, so only the frames that run one count.</summary>
    private IEnumerable<ClrObject> TasksRunBy(StoppedThread thread) => thread.Frames
        .Where(frame => frame.Method!.Name is "MoveNext" or "ExecuteWithThreadLocal")
        .SelectMany(frame => thread.RootsOf(frame).Where(found => !found.HasEnded() && !methods.ByBox.ContainsKey(found) && (found.Get("StateMachine") is IClrValue machine
            ? frame.Method!.Type.Name?.Contains("StateMachineBox") == true || methods.StepOf(machine)?.MetadataToken == frame.Method.MetadataToken
            : frame.Method!.Name != "MoveNext" && found.IsTask())))
        .Distinct();

    private void LinkQueue(ClrObject queue)
    {
        foreach (ClrInstanceField field in queue.Type!.Fields)
        {
            WaitKind? kind = field.Name == "m_asyncHead" ? WaitKind.Semaphore
                : field.Name is string name && (name.StartsWith("_blocked") || name.StartsWith("_waiting")) ? name.Contains("Writer") ? WaitKind.FullChannel : WaitKind.EmptyChannel : null;
            foreach (IClrValue entry in kind is null ? [] : EntriesFrom(queue.Get(field)))
            {
                bool isTimed = (entry.Get("_registration") ?? entry.Get("_cancellationRegistration")).IsTimedRegistration();
                foreach ((Party waiter, bool isBound) in WaitersFrom(entry.Get("m_continuationObject") ?? entry.Get("_continuationState")).Where(each => each.Waiter.Awaited is null))
                {
                    waiter.Awaited = resources.Of(kind!.Value, queue);
                    waiter.HasTimeout |= isTimed || !isBound;
                }
            }
        }
    }

    /// <summary>Nobody holds a TaskCompletionSource, but its field says what is waited for. The framework's own methods wait for some all the time.</summary>
    private void LinkSource(ClrObject source)
    {
        foreach ((Party waiter, bool isBound) in WaitersFrom(source.Get("_task").Get("m_continuationObject")))
        {
            if (waiter is { Awaited: null, Callees: [] } && !(waiter is AsyncMethod { Machine: var machine } && (machine.Is("System.") || machine.Is("Microsoft."))))
            {
                waiter.Awaited = resources.Of(WaitKind.Task, source);
                waiter.HasTimeout |= !isBound;
            }
        }
    }

    /// <summary>A queue is an array, or a list that may be a ring. Before .NET 10 a cancelled operation stays in it.</summary>
    private static IEnumerable<IClrValue> EntriesFrom(IClrValue? first)
    {
        IEnumerable<IClrValue> Linked()
        {
            HashSet<ulong> seen = [];
            for (IClrValue? entry = first; entry is not null && seen.Add(entry.Address); entry = entry.Get("Next") ?? entry.Get("<Next>k__BackingField"))
            {
                yield return entry;
            }
        }
        return (first.Get("_array") is ClrObject array ? array.EnumerateReferences().Cast<IClrValue>() : Linked()).Where(entry => entry.Number<byte>("_completionReserved") is null or 0);
    }

    /// <summary>Between a task and those who wait for it lie delegates, wrappers, lists and other tasks, such as that of WhenAll.</summary>
    private IEnumerable<(Party Waiter, bool IsBound)> WaitersFrom(IClrValue? continuation)
    {
        HashSet<ulong> seen = [];
        for (Queue<(IClrValue? Link, bool IsBound)> open = new([(continuation, true)]); seen.Count < MostLinks && open.TryDequeue(out var next);)
        {
            if (next.Link is not ClrObject link || !seen.Add(link))
            {
                continue;
            }
            if (((Party?)methods.ByBox.GetValueOrDefault(link) ?? byEvent[link].FirstOrDefault()) is Party waiter)
            {
                yield return (waiter, next.IsBound);
            }
            else if (link.Is("System.Collections.Generic.List<System.Object>") && link.Get("_items") is ClrObject items)
            {
                items.EnumerateReferences().ToList().ForEach(item => open.Enqueue((item, next.IsBound)));
            }
            else if (!link.IsTask())
            {
                open.Enqueue((ContinuationFields.Select(name => link.Get(name)).FirstOrDefault(found => found is not null), next.IsBound));
            }
            else if (!link.HasEnded() && link.Get("StateMachine") is null)
            {
                bool isBound = BoundTasks.Any(type => link.Type!.Name?.Contains(type) == true) && link.Get("_timer") is null && !link.Get("_registration").IsTimedRegistration();
                open.Enqueue((link.Get("m_continuationObject"), next.IsBound && isBound));
            }
        }
    }

    /// <summary>Methods that await each other in a circle become a chain that waits for itself.</summary>
    private void CutCircles()
    {
        Dictionary<AsyncMethod, AsyncMethod> reachedFrom = [];
        foreach (AsyncMethod start in methods.ByBox.Values)
        {
            AsyncMethod? method = start, last = null;
            for (; method is not null && reachedFrom.TryAdd(method, start); method = method.Caller)
            {
                last = method;
            }
            if (method is not null && last is not null && reachedFrom[method] == start)
            {
                method.Caller = null;
            }
        }
    }
}
