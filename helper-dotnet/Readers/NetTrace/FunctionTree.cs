namespace Dotflame.Decoder.NetTrace;

/// <summary>Folds the tree of addresses into the tree of functions.</summary>
internal static class FunctionTree
{
    /// <summary>
    /// A run of frames in one module or native library becomes one frame. A library's named functions go beneath that, as
    /// details which the server folds by default. Under some markers the library's own frame is such a detail too,
    /// and so are the runtime's stubs, which only pass a call on.
    /// </summary>
    public static int[] Fold(CallTree addresses, Naming naming, CallTree tree, HashSet<int> modules, Action<double> progress)
    {
        FunctionTable functions = naming.Functions;
        bool hasNative = functions.All.Any(function => function.Kind == FunctionKind.NativeDetail);
        var functionNodeOf = new int[addresses.Count];
        var isDetail = new bool[hasNative ? addresses.Count : 0];
        string? LibraryAt(int node) => node > 0 && addresses.Frame(node) is >= 0 and int frame && functions.All[naming.FunctionOfFrame[frame]] is { Kind: FunctionKind.NativeDetail } native ? native.Module : null;
        for (int node = 1; node < functionNodeOf.Length; node++)
        {
            (int frame, int parent) = (addresses.Frame(node), addresses.Parent(node));
            int caller = functionNodeOf[parent];
            if (frame < 0)
            {
                string name = MarkerFrames.NameOf(frame);
                bool isWork = frame is MarkerFrames.Collecting or MarkerFrames.Compiling;
                functionNodeOf[node] = frame == MarkerFrames.Hidden ? caller : tree.Child(caller, isWork ? functions.Native(name) : functions.Special(name));
                _ = hasNative && (isDetail[node] = isWork || frame == MarkerFrames.Hidden);
                continue;
            }
            int function = naming.FunctionOfFrame[frame];
            if (hasNative && LibraryAt(node) is string library)
            {
                isDetail[node] = isDetail[parent];
                string name = $"[{library}]";
                caller = LibraryAt(parent) == library ? caller : tree.Child(caller, isDetail[node] || library == SampledFrames.StubName ? functions.Intern(new(library, name, "", FunctionKind.NativeDetail)) : functions.Native(name));
                functionNodeOf[node] = functions.All[function].Name == name ? caller : tree.Child(caller, function);
                continue;
            }
            functionNodeOf[node] = modules.Count > 0 && caller > 0 && tree.Frame(caller) == function && modules.Contains(function) ? caller : tree.Child(caller, function);
            foreach (InlinedFrame inlined in naming.InlinedAt(frame))
            {
                functionNodeOf[node] = tree.Child(functionNodeOf[node], inlined.Function);
            }
            if ((node & 0xFFFF) == 0)
            {
                progress((double)node / functionNodeOf.Length);
            }
        }
        return functionNodeOf;
    }
}
