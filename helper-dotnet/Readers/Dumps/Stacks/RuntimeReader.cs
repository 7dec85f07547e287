using System.Diagnostics;
using Dotflame.Decoder.Dumps;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Reads threads, locks and awaits through ClrMD. Of all the program's objects it keeps only the names of threads.</summary>
internal static class RuntimeReader
{
    /// <summary>For a copy of the process, which keeps nobody waiting but the user.</summary>
    private static readonly TimeSpan LongestSearch = TimeSpan.FromSeconds(90);

    private const int MostFrames = 1000;

    /// <summary>From this version on, the framework itself is built with runtime async.</summary>
    private const int RuntimeAsyncVersion = 11;

    public static ClrRuntime Open(DataTarget target)
    {
        ClrInfo clr = target.ClrVersions.FirstOrDefault() ?? throw new StacksException("no runtime was found in its memory");
        return clr.CreateRuntime((clr.IsSingleFile ? DebuggingLibrary.Trusted(clr) : null) ?? DebuggingLibrary.Beside(clr.ModuleInfo.FileName), ignoreMismatch: true);
    }

    /// <summary>The runtime may call its heap walkable while a collection moves objects. Its handles then point at none.</summary>
    public static bool IsHeapStill(ClrRuntime runtime) => runtime.Heap.CanWalkHeap
        && runtime.EnumerateHandles().Where(handle => handle.HandleKind == ClrHandleKind.Strong).All(handle => handle.Object.IsNull || handle.Object.IsValid);

    /// <summary>What ClrMD throws when memory changes as it reads.</summary>
    public static bool IsOfChangedMemory(Exception error) => error is ClrDiagnosticsException or InvalidDataException or InvalidOperationException or ArgumentException or IOException;

    /// <summary><paramref name="gap"/> says why part of the memory is that of the running program, if it is.</summary>
    public static StackReport Read(ClrRuntime runtime, AwaitsGap? gap = null)
    {
        var clock = Stopwatch.StartNew();
        LeafHelpers.StepOut(runtime);
        var names = new FrameNames();
        var locks = new LockWaits(runtime);
        Dictionary<int, string> threadNames = ThreadNames(runtime);
        var threads = new List<ThreadStack>();
        foreach (ClrThread thread in runtime.Threads.Where(thread => thread.IsAlive))
        {
            ClrStackFrame[] frames = [.. thread.EnumerateStackTrace(includeContext: false, MostFrames).Where(frame => frame.Method is not null)];
            string name = threadNames.GetValueOrDefault(thread.ManagedThreadId) ?? (thread.IsFinalizer ? ".NET Finalizer" : "");
            // A call into native code is listed twice: as the runtime's marker, and as its stub.
            IEnumerable<ClrStackFrame> shown = frames.Where((frame, index) =>
                frame.Kind == ClrStackFrameKind.ManagedMethod || index + 1 == frames.Length || frames[index + 1].Method != frame.Method);
            threads.Add(new ThreadStack(thread.OSThreadId, name, [.. shown.Select(frame => names.Of(frame.Method!))], thread.GCMode == GCMode.Cooperative, locks.Find(thread, frames)));
        }
        var awaits = new PendingAwaits(names);
        try
        {
            AwaitsGap? ofSearch = !IsHeapStill(runtime) ? AwaitsGap.Collection : awaits.Search(runtime.Heap, () => clock.Elapsed > LongestSearch) ? null : AwaitsGap.Search;
            gap ??= ofSearch;
        }
        catch (Exception error) when (gap is not null && IsOfChangedMemory(error))
        {
            // The report says already that methods may be missing.
        }
        string? version = Dump.NameOf(runtime.ClrInfo);
        return new StackReport(threads, awaits.Chains())
        {
            Runtime = version,
            Gap = gap,
            MayUseRuntimeAsync = awaits.SawRuntimeAsync || (int.TryParse(version?.Split(' ', '.')[2], out int major) && major >= RuntimeAsyncVersion),
        };
    }

    private static Dictionary<int, string> ThreadNames(ClrRuntime runtime)
    {
        var names = new Dictionary<int, string>();
        foreach (ClrHandle handle in runtime.EnumerateHandles().Where(handle => handle.HandleKind == ClrHandleKind.Strong))
        {
            if (handle.Object is { Type.Name: "System.Threading.Thread" } thread && thread.TryReadField("_managedThreadId", out int id)
                && thread.TryReadStringField("_name", 256, out string? name) && name is not null)
            {
                names[id] = name;
            }
        }
        return names;
    }
}
