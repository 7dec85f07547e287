using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Merges equal chains of async methods, and numbers what they and the threads wait for. Chains are equal only if they wait for the same, so merging makes no cycle.</summary>
internal sealed class ReportBuilder(FrameNames names, StackPlaces places, CodeReader code)
{
    private const int MostFrames = 200, MostNameChars = 256;

    private readonly List<Resource> resources = [];
    private readonly Dictionary<object, int> numbers = [];
    private readonly Dictionary<AsyncMethod, int> chainOf = [];

    public StackReport Build(ThreadList threads, IEnumerable<AsyncMethod> methods)
    {
        List<ThreadStack> stacks = [.. threads.All.Select(StackOf)];
        var paths = new CallTree();
        Dictionary<object, int> frameNumbers = [];
        int PathOf(AsyncMethod leaf) => Callers(leaf).Aggregate(0, (node, method) => paths.Child(node, frameNumbers.TryAdd(method.Machine.Type!, frameNumbers.Count) ? frameNumbers.Count - 1 : frameNumbers[method.Machine.Type!]));
        List<AwaitChain> chains = [];
        foreach (var chain in methods.Where(IsLeaf).GroupBy(leaf => (Path: PathOf(leaf), Awaits: leaf.IsReady ? "" : leaf.Awaiter?.Type?.Name ?? "", leaf.IsReady, Wait: WaitOf(leaf), Place: leaf.Awaited is null && !AwaitsUnnamed(leaf) ? null : places.Of(Callers(leaf), code))).OrderByDescending(chain => chain.Count()))
        {
            chain.ToList().ForEach(leaf => chainOf[leaf] = chains.Count);
            chains.Add(new AwaitChain(chain.Count(), chain.Key.Awaits, chain.Key.IsReady ? true : null, chain.Key.Wait)
            {
                Frames = [.. Callers(chain.First()).Select(method => method.Step is ClrMethod step ? names.Of(step) : method.Machine.Type!.Name ?? "?")],
                Place = chain.Key.Place,
            });
        }
        return new StackReport(stacks, chains, [.. resources.Select(RowOf)]);
    }

    /// <summary>A socket, or a task that neither a method nor a timer stands for. Only the line says what it is.</summary>
    private static bool AwaitsUnnamed(AsyncMethod method) =>
        !method.IsReady && method.Awaiter?.Type?.Name is string type
        && (type == "System.Threading.Tasks.Task" || type.StartsWith("System.Threading.Tasks.Task<", StringComparison.Ordinal) || type.StartsWith("System.Net.Sockets.Socket+", StringComparison.Ordinal));

    private static bool IsLeaf(AsyncMethod method) => method.Awaited is not null || method.Callees.Count == 0;

    private static IEnumerable<AsyncMethod> Callers(AsyncMethod leaf)
    {
        AsyncMethod? method = leaf;
        for (int depth = 0; method is not null && depth < MostFrames; depth++, method = method.Caller)
        {
            yield return method;
        }
    }

    private ThreadStack StackOf(StoppedThread thread)
    {
        string name = thread.Managed.Get("_name") is ClrObject text ? text.AsString(MostNameChars) ?? "" : thread.Clr.IsFinalizer ? ".NET Finalizer" : "";
        // A call into native code is listed twice: as the runtime's marker, and as its stub.
        IEnumerable<ClrStackFrame> shown = thread.Frames.Where((frame, index) => frame.Kind == ClrStackFrameKind.ManagedMethod || thread.Frames.ElementAtOrDefault(index + 1)?.Method != frame.Method);
        return new ThreadStack(thread.Clr.OSThreadId, name, thread.Clr.GCMode == GCMode.Cooperative, WaitOf(thread))
        {
            Frames = [.. shown.Select(frame => names.Of(frame.Method!))],
            Place = places.Of([.. shown], back: 1),
        };
    }

    private Wait? WaitOf(Party party)
    {
        if (party.Awaited is not Resource resource)
        {
            return null;
        }
        // A service may have a channel or a semaphore for each client. Those that nobody holds need not be told apart.
        object key = resource.Holders.Count > 0 || resource.Kind == WaitKind.Lock ? resource : (resource.Kind, resource.Type, resource.Name);
        if (numbers.TryAdd(key, resources.Count))
        {
            resources.Add(resource);
        }
        return new Wait(numbers[key], party.HasTimeout);
    }

    private ResourceRow RowOf(Resource resource)
    {
        // A method that holds something goes on when the innermost methods beneath it do.
        List<int>[] beneath = [.. resource.Holders.OfType<AsyncMethod>().Select(holder => ChainsUnder(holder, onlyBound: true))];
        bool needsOne = resource.NeedsOne && resource.Holders.Count > 1;
        bool isOpen = resource.IsOpen || (needsOne ? beneath.Any(chains => chains.Count == 0) : beneath.Length == resource.Holders.Count && beneath.All(chains => chains.Count == 0));
        IEnumerable<int> chains = isOpen ? resource.Holders.OfType<AsyncMethod>().SelectMany(holder => ChainsUnder(holder, onlyBound: false)) : beneath.SelectMany(each => each);
        string kind = resource.Kind.ToString();
        return new ResourceRow(char.ToLowerInvariant(kind[0]) + kind[1..], resource.Type, resource.Name,
            [.. resource.Holders.OfType<StoppedThread>().Select(thread => (long)thread.Clr.OSThreadId)], [.. chains.Distinct()], isOpen ? "unknown" : needsOne ? "one" : "all",
            resource.InferredFrom.Count > 0, resource.InferredFrom.Count > 0 ? [.. resource.InferredFrom.Select(names.Of)] : null);
    }

    private List<int> ChainsUnder(AsyncMethod holder, bool onlyBound)
    {
        List<int> chains = [];
        for (Stack<(AsyncMethod Method, int Depth)> open = new([(holder, 0)]); open.TryPop(out var next);)
        {
            if (chainOf.TryGetValue(next.Method, out int chain))
            {
                chains.Add(chain);
            }
            foreach ((Party callee, bool isBound) in next.Depth < MostFrames ? next.Method.Callees : [])
            {
                if (callee is AsyncMethod method && method.Caller == next.Method && (isBound || !onlyBound))
                {
                    open.Push((method, next.Depth + 1));
                }
            }
        }
        return chains;
    }
}
