namespace Dotflame.Decoder.NetTrace;

/// <summary>Names the addresses that no method covers after the Windows module that holds them.</summary>
internal sealed class ImageMap
{
    private readonly Dictionary<TraceProcess, List<SymbolMap.Mapping>> images = [];
    private readonly List<SymbolMap.Mapping> kernelImages = [];
    private int count;

    /// <summary>The functions that stand for a module.</summary>
    public HashSet<int> Functions { get; } = [];

    /// <summary>The kernel's images have no process, and lie in all.</summary>
    public void Add(TraceProcess? process, ulong start, ulong size, string path, long ticks)
    {
        Limits.Check(++count, Limits.MethodBodies, "images");
        string name = ProgramName.AssemblyName(path.EndsWith(".sys", StringComparison.OrdinalIgnoreCase) ? path[..^4] : path);
        if (process is not null)
        {
            images.TryAdd(process, []);
            process.IsDotNet |= name.ToLowerInvariant() is "clr" or "coreclr" or "mscorwks";
        }
        (process is null ? kernelImages : images[process]).Add(new(0, start, start + size, name, ticks));
    }

    public void Resolve(TraceProcess process, SortedAddresses addresses, Naming naming)
    {
        if (count == 0 || addresses.Count == 0)
        {
            return;
        }
        SymbolMap.Mapping?[] holders = SymbolMap.FindHolders(kernelImages.Concat(images.GetValueOrDefault(process, [])), addresses, naming);
        for (int index = 0; index < holders.Length; index++)
        {
            ref int function = ref naming.FunctionOfFrame[addresses.Frames[index]];
            if (function == 0 && holders[index] is { } image)
            {
                Functions.Add(function = naming.Functions.Special($"[{image.FileName}]"));
            }
        }
    }

    /// <summary>
    /// Moves nodes up to the method that entered the modules at the end of their stack, if there is one. In an event or
    /// a wait those frames are always the same, and would hide whose it is.
    /// </summary>
    public int[] LeaveModules(CallTree tree, int[] nodes)
    {
        if (Functions.Count == 0)
        {
            return nodes;
        }
        var methodOf = new int[tree.Count];
        for (int node = 1; node < methodOf.Length; node++)
        {
            methodOf[node] = Functions.Contains(tree.Frame(node)) ? methodOf[tree.Parent(node)] : node;
        }
        return Array.ConvertAll(nodes, node => methodOf[node] > 0 ? methodOf[node] : node);
    }
}
