using System.Diagnostics;
using Dotflame.Decoder.Dumps;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Reads threads, async methods and their waits through ClrMD. Of all the program's objects it keeps only the names of threads.</summary>
internal static class RuntimeReader
{
    /// <summary>For a copy of the process, which keeps nobody waiting but the user.</summary>
    private static readonly TimeSpan LongestSearch = TimeSpan.FromSeconds(90);

    /// <summary>From this version on, the framework itself is built with runtime async.</summary>
    private const int RuntimeAsyncVersion = 11;

    /// <summary>The runtime may call its heap walkable while a collection moves objects. Its handles then point at none.</summary>
    public static bool IsHeapStill(ClrRuntime runtime) => runtime.Heap.CanWalkHeap
        && runtime.EnumerateHandles().Where(handle => handle.HandleKind == ClrHandleKind.Strong).All(handle => handle.Object.IsNull || handle.Object.IsValid);

    /// <summary>What ClrMD throws when memory changes as it reads.</summary>
    public static bool IsOfChangedMemory(Exception error) => error is ClrDiagnosticsException or InvalidDataException or InvalidOperationException or ArgumentException or IOException;

    /// <summary><paramref name="gap"/> says why part of the memory is that of the running program, if it is.</summary>
    public static StackReport Read(ClrRuntime runtime, HeapCursor cursor, StackPlaces places, AwaitsGap? gap = null)
    {
        var clock = Stopwatch.StartNew();
        LeafHelpers.StepOut(runtime);
        (ThreadList threads, Resources resources, AsyncMethods methods, CodeReader code) = (new(runtime), new(), new(), new(runtime.DataTarget.DataReader, places.Files));
        new ThreadWaits(threads, resources, code).Find();
        var names = new FrameNames();
        List<FailedTask>? failures = null;
        try
        {
            AwaitsGap? ofSearch = !IsHeapStill(runtime) ? AwaitsGap.Collection : methods.Search(cursor, () => clock.Elapsed > LongestSearch) ? null : AwaitsGap.Search;
            gap ??= ofSearch;
            if (ofSearch != AwaitsGap.Collection)
            {
                Lazy<ILookup<string?, (ClrField, ClrObject)>> statics = new(() => StaticFields.Read(runtime, cursor.Types.Select(type => type.Type))
                    .Where(each => !each.IsPerThread).ToLookup(each => each.Field.Name, each => (each.Field, runtime.Heap.GetObject(each.Value))));
                new TaskLinks(threads, methods, resources).Link();
                // With part of the heap, or with parts of several moments, these would be guesses.
                if (gap is null && cursor.UnreadBytes == 0)
                {
                    PostedMethods.Find(threads, methods, resources);
                    new InferredHolders(resources, code, statics).Find(threads, methods);
                }
                ResourceNames.Give(resources.All, cursor, statics);
                failures = methods.Failed.Describe(names, places);
            }
        }
        catch (Exception error) when ((gap is not null || cursor.UnreadBytes > 0) && IsOfChangedMemory(error))
        {
            // The report says already that methods may be missing.
        }
        string? version = Dump.NameOf(runtime.ClrInfo);
        List<Warning> warnings = [];
        if (methods.SawRuntimeAsync || (int.TryParse(version?.Split(' ', '.')[2], out int major) && major >= RuntimeAsyncVersion))
        {
            warnings.Add(new("runtime-async", "This program may use runtime async, as the libraries of .NET 11 do. Such methods have no state machine, so they are missing from the pending async methods."));
        }
        if (runtime.ClrInfo.Flavor == ClrFlavor.Desktop)
        {
            warnings.Add(new("awaits-incomplete", "On .NET Framework, pending async methods and the deadlocks through them are not found."));
        }
        if (code.Missing.Count > 0)
        {
            warnings.Add(new("code-missing", $"The code of {string.Join(", ", code.Missing.Take(3))}{(code.Missing.Count > 3 ? " and more" : "")} was not found, so holders of semaphores, and deadlocks, may be missing: give --symbols the program's folder."));
        }
        return new ReportBuilder(names, places, code).Build(threads, methods.ByBox.Values) with { Runtime = version, Failures = failures, Gap = gap, Warnings = warnings };
    }
}
