using Microsoft.Diagnostics.Runtime;
using Microsoft.Diagnostics.Runtime.Interfaces;

namespace Dotflame.Decoder.Stacks;

/// <summary>
/// The runtime does not record who holds a semaphore, or who reads a channel. A method holds one while it stands between taking
/// and releasing it, or keeps something whose Dispose releases it. It reads a channel if it has a call that does.
/// </summary>
internal sealed class InferredHolders(Resources resources, CodeReader code, Lazy<ILookup<string?, (ClrField Field, ClrObject Value)>> statics)
{
    public void Find(ThreadList threads, AsyncMethods methods)
    {
        if (!resources.All.Any(resource => resource.Kind is WaitKind.Semaphore or WaitKind.FullChannel))
        {
            return;
        }
        foreach (AsyncMethod method in methods.ByBox.Values)
        {
            Find(method);
        }
        Array.ForEach(threads.All, Find);
        foreach (Resource semaphore in resources.All.Where(resource => resource.Kind == WaitKind.Semaphore))
        {
            // Most semaphores are made without a maximum, and then nothing tells how many permits there are.
            semaphore.IsOpen = semaphore.Target.Number<int>("m_maxCount") is int permits and not int.MaxValue && permits != semaphore.Holders.Count;
        }
    }

    private void Find(AsyncMethod method)
    {
        if (method.Machine.Is("System.") || code.Of(method.Step) is not MethodCode body)
        {
            return;
        }
        // Across an await, the only variable that is not a field is the compiler's copy of `this`.
        IEnumerable<IClrValue> Resolve(string path) => path.StartsWith(MethodCode.Static) ? FromStatic(path)
            : Follow([path.StartsWith("arg0") ? method.Machine : method.Machine.Get("<>4__this")], path.Split('/')[1..]);
        Add(method, method.Step!, body, body.Awaits.TryGetValue(method.State, out int offset) ? body.HeldAt(offset, !method.IsReady) : [], Resolve);
        foreach (ClrInstanceField field in ((ClrType)method.Machine.Type!).Fields.Where(field => field.Name is string name && (name.Contains(">5__") || name.StartsWith("<>7__") || name.StartsWith("<>s__"))))
        {
            if (method.Machine.Get(field) is IClrValue variable && !variable.Is("System."))
            {
                Add(method, method.Step!, null, code.OfDispose((ClrType)variable.Type!)?.OnlyReleased ?? [], path => path.StartsWith(MethodCode.Static) ? FromStatic(path) : Follow([variable], path.Split('/')[1..]));
            }
        }
    }

    private void Find(StoppedThread thread)
    {
        foreach (ClrStackFrame frame in thread.Frames.Where(frame => frame.Method!.Type?.Name?.Split('.', '+')[0] is not (null or "System" or "Interop" or "ILStubClass")))
        {
            if (code.Of(frame.Method) is not MethodCode body)
            {
                continue;
            }
            // Optimised code does not say which variable an object is, so a path may start at any object of the frame.
            IEnumerable<IClrValue> Resolve(string path)
            {
                string[] fields = path.Split('/')[1..];
                IClrValue[] roots = path.StartsWith(MethodCode.Static) ? [] : [.. thread.RootsOf(frame).Select(root => root.Get("StateMachine") ?? root)];
                return path.StartsWith(MethodCode.Static) ? FromStatic(path)
                    : Enumerable.Range(0, Math.Max(1, fields.Length)).Select(skipped => Follow(roots, fields[skipped..]).ToArray()).FirstOrDefault(found => found.Length > 0)
                        ?? roots.Where(root => root.Is(MethodCode.BlockingCollection));
            }
            Add(thread, frame.Method!, body, body.Releases && FrameNames.ILOffsetOf(frame.Method!, frame.InstructionPointer - 1) is int offset ? body.HeldAt(offset, isAwaiting: false) : [], Resolve);
        }
    }

    private void Add(Party party, ClrMethod method, MethodCode? body, IEnumerable<string> held, Func<string, IEnumerable<IClrValue>> resolve)
    {
        void Hold(WaitKind kind, IClrValue? target)
        {
            Resource? resource = resources.Find(kind, target);
            resource?.Holders.Add(party);
            resource?.InferredFrom.Add(method);
        }
        foreach (string path in held)
        {
            IClrValue[] found = [.. resolve(path).Where(each => each.Is("System.Threading.SemaphoreSlim")).DistinctBy(each => each.Address)];
            // Of two that it could be, as in a transfer between two accounts, it is the one that it does not wait for.
            if ((found.Length > 1 ? Array.FindAll(found, each => each.Address != party.Awaited?.Target?.Address) : found) is [IClrValue semaphore])
            {
                Hold(WaitKind.Semaphore, semaphore);
            }
        }
        foreach (string path in body?.ReadChannels ?? [])
        {
            if (resolve(path).Select(QueueReadBy).OfType<IClrValue>().DistinctBy(each => each.Address).ToArray() is [IClrValue queue])
            {
                Hold(WaitKind.FullChannel, queue);
            }
        }
    }

    /// <summary>Of a BlockingCollection, an optimised loop may keep only the enumerator.</summary>
    private static IClrValue? QueueReadBy(IClrValue reader) => reader.Is(MethodCode.BlockingCollection) ? reader.Get("<>4__this") ?? reader
        : reader.Is("System.Threading.Channels.") && reader.Type!.Name!.EndsWith("Reader") ? reader.Get("_parent") : null;

    private IEnumerable<IClrValue> FromStatic(string path)
    {
        string[] parts = path[MethodCode.Static.Length..].Split('/');
        bool IsOfType(ClrField field) => parts[0] == "" || field.ContainingType.Name?.Split('.', '+')[^1] == parts[0];
        return Follow(statics.Value[parts[1]].Where(each => IsOfType(each.Field)).Select(each => (IClrValue)each.Value), parts[2..]);
    }

    private static IEnumerable<IClrValue> Follow(IEnumerable<IClrValue?> starts, string[] fields) =>
        starts.Select(start => fields.Aggregate(start, (value, field) => value.Get(field))).OfType<IClrValue>();
}
