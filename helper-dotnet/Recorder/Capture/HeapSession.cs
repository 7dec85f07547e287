using System.Diagnostics;
using Dotflame.Decoder.Capture.Memory;
using Dotflame.Decoder.Dumps;
using Dotflame.Decoder.Heap;
using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.Reach;
using Dotflame.Decoder.Stacks;

namespace Dotflame.Decoder.Capture;

/// <summary>Its message is for the user.</summary>
internal sealed class HeapException(string message) : Exception(message);

/// <summary>Takes a heap snapshot from a copy of the program's memory, from a dump that is not kept, or else from the runtime's events. None can leave it stopped.</summary>
internal static class HeapSession
{
    private static readonly TimeSpan LongestPause = TimeSpan.FromSeconds(20);

    /// <summary>It tries one source, so that a debugging library that crashes takes only this process with it.</summary>
    public static async Task TakeAsync(RecordRequest request, Action resumed, Task stop)
    {
        _ = DiagnosticPorts.ClientOf(request.Pid);
        MemoryRoom.VolunteerForKill();
        RequireShortPause(request);
        try
        {
            if (request.Takes == "heap-events")
            {
                await HeapEvents.TakeAsync(request, resumed, stop);
                return;
            }
            Task reading = Task.Run(() => FromMemory(request, resumed));
            await (await Task.WhenAny(reading, stop) == reading ? reading : throw new HeapException("The heap snapshot was cancelled: the program runs on."));
        }
        catch when (!Confinement.IsOn)
        {
            File.Delete(request.Draft);
            throw;
        }
    }

    /// <summary>The helper may share the program's limit, and a container's processes may all be ended with one. So it runs out of memory before the container does.</summary>
    public static void KeepWithin(Room? room)
    {
        if (room is not null)
        {
            GC.Collect(GC.MaxGeneration, GCCollectionMode.Aggressive, blocking: true, compacting: true);
            AppContext.SetData("GCHeapHardLimit", (ulong)(room.Bytes / 4 * 3 + GC.GetGCMemoryInfo().TotalCommittedBytes));
            GC.RefreshMemoryLimit();
        }
    }

    /// <summary>Each way gets through a process's memory at about its own rate.</summary>
    private static void RequireShortPause(RecordRequest request)
    {
        using var process = Process.GetProcessById(request.Pid);
        double seconds = request.Takes switch { "heap-attach" => process.WorkingSet64 / 1.5e9, "heap-dump" => 0.5 + process.WorkingSet64 / 3e8, _ => process.WorkingSet64 / 1.5e8 };
        if (1000 * seconds > request.MaxPauseMs)
        {
            throw new HeapException($"It would pause the program for about {seconds:F1} s");
        }
    }

    private static void FromMemory(RecordRequest request, Action resumed)
    {
        ResidentParts? resident = ResidentMemory.ReadOnce(request.Pid);
        // Before the helper may be confined.
        SourceTable sources = Container.SourcesOf(request.Pid);
        FileStream output = PrivateFile.Create(request.Draft, 1 << 16);
        bool Save(Moment moment)
        {
            resumed();
            Write(moment, request, resident, sources, output);
            return true;
        }
        try
        {
            _ = request.Takes == "heap-attach" ? AttachedProcess.Read(request.Pid, request.MaxPauseMs is int most ? TimeSpan.FromMilliseconds(most) : LongestPause, needsAll: true, Save) : DumpedProcess.Read(request.Pid, LongestPause, Save);
        }
        catch (Exception error)
        {
            output.Dispose();
            throw new HeapException(StacksCommand.CauseOf(error));
        }
    }

    private static void Write(Moment moment, RecordRequest request, ResidentParts? resident, SourceTable sources, FileStream output)
    {
        DateTime takenAt = DateTime.UtcNow;
        KeepWithin(Confinement.RoomBefore ?? MemoryRoom.Of(Environment.ProcessId));
        var heap = new MemoryHeap(moment.Runtime, new HeapCursor(moment.Runtime.Heap), sources);
        // A .gcdump cannot say that it is incomplete, and other tools would show it as a smaller heap.
        if (moment.Gap is not null || heap.UnreadBytes > 0 || !RuntimeReader.IsHeapStill(moment.Runtime))
        {
            throw new StacksException("its heap did not stand still");
        }
        HeapGraph graph = LiveObjects.Of(heap.Build(holdsFinalizable: true, _ => { }));
        if (resident is not null)
        {
            graph.Details = graph.Details! with { Memory = resident.ToLedger(heap.Objects.ObjectBytes).WithGarbage(graph.SizeOf.Sum(size => (long)size)) };
        }
        var process = new Description("gcdump") { ProcessName = DumpReader.ProgramOf(moment.Runtime), ProcessId = (uint)request.Pid, StartedAt = takenAt };
        GcDumpWriter.Write(output, graph, process, moment.Runtime.DataTarget.DataReader.PointerSize == 8);
    }
}
