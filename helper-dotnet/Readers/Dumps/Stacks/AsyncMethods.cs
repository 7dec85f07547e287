using Dotflame.Decoder.Dumps;
using Microsoft.Diagnostics.Runtime;
using Microsoft.Diagnostics.Runtime.Interfaces;

namespace Dotflame.Decoder.Stacks;

/// <summary>Finds the async methods that stand at an await, and the semaphores and channels that they may be queued at.</summary>
internal sealed class AsyncMethods
{
    private const string CompletionSource = "System.Threading.Tasks.TaskCompletionSource";

    private readonly Dictionary<IClrType, ClrMethod?> steps = [];

    /// <summary>By the address of the box in which the runtime keeps a method's state machine.</summary>
    public Dictionary<ulong, AsyncMethod> ByBox { get; } = [];
    public List<ClrObject> Queues { get; } = [];

    /// <summary>The TaskCompletionSources that somebody waits for.</summary>
    public List<ClrObject> Sources { get; } = [];

    public FailedTasks Failed { get; } = new();

    /// <summary>Whether the heap has one of the tasks that stand for a chain of runtime-async methods. .NET 10 has them as a preview.</summary>
    public bool SawRuntimeAsync { get; private set; }

    /// <summary>False if time ran out first.</summary>
    public bool Search(HeapCursor cursor, Func<bool> isLate)
    {
        foreach (ClrObject found in cursor.ObjectsOf(IsWanted))
        {
            if (isLate())
            {
                return false;
            }
            if (FailedTasks.IsWanted(found.Type!))
            {
                Failed.Add(found);
            }
            else if (found.Is(CompletionSource))
            {
                if (found.Get("_task") is IClrValue task && !task.HasEnded() && task.Get("m_continuationObject") is not null)
                {
                    Sources.Add(found);
                }
            }
            else if (found.Get("StateMachine") is not IClrValue machine)
            {
                if (!found.Is("System.Threading.SemaphoreSlim") || found.Get("m_asyncHead") is not null)
                {
                    Queues.Add(found);
                }
            }
            // The state is negative while a method runs, after its end, and while an iterator rests at a yield.
            else if (!found.HasEnded() && machine.Number<int>("<>1__state") is (null or >= 0) and var state)
            {
                Add(found, machine, state ?? -1);
            }
        }
        return true;
    }

    public ClrMethod? StepOf(IClrValue machine) =>
        steps.TryGetValue(machine.Type!, out ClrMethod? step) ? step : steps[machine.Type!] = ((ClrType)machine.Type!).Methods.FirstOrDefault(method => method.Name == "MoveNext");

    /// <summary>Where an iterator, or a method with a pooling builder, keeps its result and its continuation. Neither has a task for them.</summary>
    public static IClrValue? PromiseOf(IClrValue? owner) => owner.Get("<>v__promiseOfValueOrEnd") ?? owner.Get("_valueTaskSource");

    private void Add(ClrObject box, IClrValue machine, int state)
    {
        // The compiler keeps the awaiter in a field, and clears it when the method resumes.
        IClrValue[] awaiters = [.. ((ClrType)machine.Type!).Fields.Where(field => field.Name?.StartsWith("<>u__", StringComparison.Ordinal) == true).Select(machine.Get).OfType<IClrValue>()];
        IClrValue? awaited = awaiters.Select(awaiter => FirstObjectIn(awaiter, depth: 3)).FirstOrDefault(found => found is not null);
        // A box that lies in its pool is all zeros.
        if (awaited is not null || box.IsTask())
        {
            bool isReady = awaited is null ? awaiters.Any(awaiter => awaiter.Is("System.Runtime.CompilerServices.YieldAwaitable")) : awaited.HasEnded() || PromiseOf(awaited).Number<bool>("_completed") == true;
            ByBox[box] = new AsyncMethod(box, machine, StepOf(machine), state) { Awaiter = awaited, IsReady = isReady };
        }
    }

    private bool IsWanted(ClrType type)
    {
        if (type.Name is not string name || type.IsArray)
        {
            return false;
        }
        bool Starts(string prefix) => name.StartsWith(prefix, StringComparison.Ordinal);
        SawRuntimeAsync |= Starts("System.Runtime.CompilerServices.AsyncHelpers+") && type.GetFieldByName("m_stateFlags") is not null;
        return name == "System.Threading.SemaphoreSlim" || Starts(CompletionSource) || FailedTasks.IsWanted(type)
            || (Starts("System.Threading.Channels.") && type.GetFieldByName("_doneWriting") is not null)
            || (Starts("System.Runtime.CompilerServices.") && name.Contains("StateMachineBox<") && type.GetFieldByName("StateMachine") is not null);
    }

    private static IClrValue? FirstObjectIn(IClrValue? value, int depth) => value is not ClrValueType { Type: ClrType type } ? value
        : depth == 0 ? null : type.Fields.Select(field => FirstObjectIn(value.Get(field), depth - 1)).FirstOrDefault(found => found is not null);
}
