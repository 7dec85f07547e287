using Microsoft.Diagnostics.Runtime;
using Microsoft.Diagnostics.Runtime.Interfaces;

namespace Dotflame.Decoder.Stacks;

/// <summary>Finds the async methods that have not ended. Each is a task on the heap, whose continuation leads to the method that awaits it.</summary>
internal sealed class PendingAwaits(FrameNames names)
{
    /// <summary>Ran to completion, cancelled or faulted.</summary>
    private const int EndedFlags = 0x1600000;
    private const int MostFrames = 200;
    private const int MostHops = 32;
    private static readonly string[] ContinuationFields = ["m_continuationObject", "_target", "m_action", "_continuation", "m_task", "RuntimeAsyncTask"];

    private readonly Dictionary<ClrType, bool> isBox = [];
    private readonly Dictionary<ClrType, string> frameOf = [];
    private readonly Dictionary<ulong, (string Frame, string Awaits, ulong Caller)> pending = [];

    /// <summary>Whether the heap has one of the tasks that stand for a chain of runtime-async methods. .NET 10 has them as a preview.</summary>
    public bool SawRuntimeAsync { get; private set; }

    /// <summary>False if time ran out first.</summary>
    public bool Search(ClrHeap heap, Func<bool> isLate)
    {
        long seen = 0;
        foreach (ClrObject found in heap.EnumerateObjects())
        {
            if (++seen % 256 == 0 && isLate())
            {
                return false;
            }
            // Callers are followed at once, so that a search that ends early has whole chains.
            for (ClrObject box = found; IsBox(box) && !pending.ContainsKey(box.Address) && (box.ReadField<int>("m_stateFlags") & EndedFlags) == 0;)
            {
                ClrObject caller = CallerOf(box, MostHops);
                IClrValue machine = box.Type!.GetFieldByName("StateMachine")!.IsObjectReference ? box.ReadObjectField("StateMachine") : box.ReadValueTypeField("StateMachine");
                if (machine.Type is ClrType type)
                {
                    pending[box.Address] = (FrameOf(type), AwaitedBy(machine), caller.Address);
                }
                box = machine.Type is null ? default : caller;
            }
        }
        return true;
    }

    /// <summary>Commonest first.</summary>
    public List<AwaitChain> Chains()
    {
        HashSet<ulong> callers = [.. pending.Values.Select(method => method.Caller)];
        return [.. pending.Where(pair => !callers.Contains(pair.Key))
            .CountBy(pair => (Frames: string.Join('\n', FramesFrom(pair.Key).Take(MostFrames)), pair.Value.Awaits))
            .Select(chain => new AwaitChain(chain.Value, [.. chain.Key.Frames.Split('\n')], chain.Key.Awaits))
            .OrderByDescending(chain => chain.Count)];
    }

    private IEnumerable<string> FramesFrom(ulong box)
    {
        for (; pending.TryGetValue(box, out var method); box = method.Caller)
        {
            yield return method.Frame;
        }
    }

    private bool IsBox(ClrObject found)
    {
        if (found.Type is not ClrType type)
        {
            return false;
        }
        if (!isBox.TryGetValue(type, out bool answer))
        {
            SawRuntimeAsync |= type.Name?.StartsWith("System.Runtime.CompilerServices.AsyncHelpers+", StringComparison.Ordinal) == true && type.GetFieldByName("m_stateFlags") is not null;
            isBox[type] = answer = type.Name?.Contains("AsyncStateMachineBox<") == true && type.GetFieldByName("StateMachine") is not null && type.GetFieldByName("m_stateFlags") is not null;
        }
        return answer;
    }

    /// <summary>Between a task and the method that awaits it lie delegates, wrappers, lists and other tasks, such as that of WhenAll.</summary>
    private ClrObject CallerOf(ClrObject link, int hops)
    {
        IEnumerable<ClrObject> next = link.Type?.Name == "System.Collections.Generic.List<System.Object>"
            ? link.ReadObjectField("_items").EnumerateReferences().Take(MostHops)
            : ContinuationFields.Where(field => link.Type?.GetFieldByName(field) is { IsObjectReference: true }).Take(1).Select(link.ReadObjectField);
        return hops == 0 ? default : next.Select(each => IsBox(each) ? each : CallerOf(each, hops - 1)).FirstOrDefault(IsBox);
    }

    private string FrameOf(ClrType machine)
    {
        if (!frameOf.TryGetValue(machine, out string? frame))
        {
            frameOf[machine] = frame = machine.Methods.FirstOrDefault(method => method.Name == "MoveNext") is ClrMethod step ? names.Of(step) : machine.Name ?? "?";
        }
        return frame;
    }

    /// <summary>The compiler keeps the awaiter in a field, and clears it when the method resumes.</summary>
    private static string AwaitedBy(IClrValue machine) => machine.Type!.Fields
        .Where(field => field is { IsValueType: true, Name: string name } && name.StartsWith("<>u__"))
        .Select(field => FirstObjectIn(machine.ReadValueTypeField(field.Name!), depth: 2))
        .FirstOrDefault(type => type is not null) ?? "";

    private static string? FirstObjectIn(IClrValue value, int depth) => value.Type?.Fields
        .Select(field => field.IsObjectReference ? value.ReadObjectField(field.Name!).Type?.Name
            : field is { IsValueType: true, IsPrimitive: false } && depth > 0 ? FirstObjectIn(value.ReadValueTypeField(field.Name!), depth - 1) : null)
        .FirstOrDefault(type => type is not null);
}
