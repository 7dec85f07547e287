using System.Collections.Immutable;
using System.Runtime.InteropServices;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Reads threads, locks and awaits through ClrMD. Of all the program's objects it keeps only the names of threads.</summary>
internal static class RuntimeReader
{
    /// <summary>For a copy of the process, which keeps nobody waiting but the user.</summary>
    public static readonly TimeSpan LongestSearch = TimeSpan.FromSeconds(90);

    private const int MostFrames = 1000;

    /// <summary>By default ClrMD downloads what it lacks from a symbol server.</summary>
    public static DataTargetOptions Offline => new() { SymbolPaths = [], FileLocator = new NoFiles() };

    public static ClrRuntime Open(DataTarget target)
    {
        ClrInfo clr = target.ClrVersions.FirstOrDefault() ?? throw new StacksException("no runtime was found in its memory");
        string name = OperatingSystem.IsWindows() ? "mscordaccore.dll" : OperatingSystem.IsMacOS() ? "libmscordaccore.dylib" : "libmscordaccore.so";
        string library = Path.Combine(Path.GetDirectoryName(clr.ModuleInfo.FileName) ?? "", name);
        return File.Exists(library) ? clr.CreateRuntime(library, ignoreMismatch: true)
            : throw new StacksException($"{name} is not beside its runtime, as in a single-file program or another container");
    }

    /// <summary>The runtime may call its heap walkable while a collection moves objects. Its handles then point at none.</summary>
    public static bool IsHeapStill(ClrRuntime runtime) => runtime.Heap.CanWalkHeap
        && runtime.EnumerateHandles().Where(handle => handle.HandleKind == ClrHandleKind.Strong).All(handle => handle.Object.IsNull || handle.Object.IsValid);

    public static StackReport Read(ClrRuntime runtime, Func<bool> isLate)
    {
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
        bool hasAll = IsHeapStill(runtime) && awaits.Search(runtime.Heap, isLate);
        return new StackReport(threads, awaits.Chains()) { Runtime = VersionOf(runtime), HasAllAwaits = hasAll };
    }

    /// <summary>A shared runtime's folder is named for its version.</summary>
    private static string? VersionOf(ClrRuntime runtime) =>
        Version.TryParse(Path.GetFileName(Path.GetDirectoryName(runtime.ClrInfo.ModuleInfo.FileName)), out Version? version) ? $".NET {version}" : null;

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

    private sealed class NoFiles : IFileLocator
    {
        public string? FindPEImage(string fileName, int buildTimeStamp, int imageSize, bool checkProperties) => null;

        public string? FindPEImage(string fileName, SymbolProperties archivedUnder, ImmutableArray<byte> buildIdOrUUID, OSPlatform originalPlatform, bool checkProperties) => null;
    }
}
