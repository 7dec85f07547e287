using System.Diagnostics.Tracing;
using Dotflame.Decoder.Heap;
using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.NetTrace.Containers;
using Dotflame.Decoder.NetTrace.Heap;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture;

/// <summary>Takes a heap snapshot from the runtime's events, which name no fields. The runtime pauses the program only for its own collection, so nothing that happens here can leave it stopped.</summary>
internal static class HeapEvents
{
    /// <summary>GC, types, their names, the heap's objects, and the keyword that forces a collection.</summary>
    private const long HeapKeywords = 0x1980001;
    private const long GcKeyword = 0x1;

    /// <summary>The collection and the list of methods take memory too, beside the buffer.</summary>
    private const long LeastRoom = 32 * Room.Megabyte;
    private static readonly TimeSpan LongestCollection = TimeSpan.FromMinutes(10);

    public static async Task TakeAsync(RecordRequest request, Action collected, Task stop)
    {
        DiagnosticsClient client = DiagnosticPorts.ClientOf(request.Pid);
        string trace = request.Draft + ".heap";
        // The trace is as large as what the buffer held.
        Room? room = Room.Least(MemoryRoom.ForEvents(request.Pid), Room.InFolder(Path.GetDirectoryName(trace)!, "the output folder", Environment.ProcessId));
        if (room?.Bytes < LeastRoom)
        {
            throw new HeapException($"No snapshot was taken, and process {request.Pid} was not paused. Even a small heap needs {Room.Mb(LeastRoom)}, and {room}: make more room first.");
        }
        int bufferMb = room?.FitBuffer(request.BufferMb) ?? request.BufferMb;
        try
        {
            // The runtime names each type once, and forgets which it has named only when another session has come and gone.
            // Its provider also builds 200 kB of metadata at its first use, which would look like growth in the next snapshot.
            using (EventPipeSession reset = await Sessions.StartAsync(client, [new(RecordRequest.Runtime, EventLevel.Informational, GcKeyword)], bufferMb: 1, Sessions.NoRundown))
            {
                await Sessions.CopyAsync(reset, trace, Task.CompletedTask);
            }
            // The session starts only once the collection is over and all its events are in the buffer.
            Task<EventPipeSession> starting = Sessions.StartAsync(client, [new(RecordRequest.Runtime, EventLevel.Verbose, HeapKeywords)], bufferMb, Sessions.FullRundown, LongestCollection);
            if (await Task.WhenAny(starting, stop) != starting)
            {
                throw new HeapException("The heap snapshot was cancelled: the program runs on once its collection ends.");
            }
            using (EventPipeSession session = await starting)
            {
                collected();
                await Sessions.CopyAsync(session, trace, Task.CompletedTask);
            }
            // A larger buffer is advised only where there is room for one.
            ConvertWithinRoom(trace, request, $"its heap does not fit in a buffer of {bufferMb:N0} MB" + (room?.FitBuffer(bufferMb + 1) == bufferMb
                ? $". The buffer may take half of the room, and {room}: make room for about 140 MB for each million objects"
                : ": use dotflame record --heap with a larger --buffersize, about 70 MB for each million objects"));
        }
        finally
        {
            File.Delete(trace);
        }
    }

    private static void ConvertWithinRoom(string trace, RecordRequest request, string causeOfLoss)
    {
        Room? room = MemoryRoom.Of(Environment.ProcessId);
        string lack = $"No snapshot was saved. dotflame has too little memory to convert the heap of process {request.Pid}{(room is null ? "" : $", since {room}")}: make more room, or run dotflame outside that limit.";
        if (room?.Bytes < LeastRoom)
        {
            throw new HeapException(lack);
        }
        try
        {
            HeapSession.KeepWithin(room);
            Convert(trace, request, causeOfLoss);
        }
        catch (Exception error) when (error is OutOfMemoryException or AggregateException { InnerException: OutOfMemoryException })
        {
            throw new HeapException(lack);
        }
    }

    private static void Convert(string trace, RecordRequest request, string causeOfLoss)
    {
        using var file = InputFile.Open(trace);
        TraceContainer container = TraceContainer.Open(file);
        var profile = new Profile("gcdump");
        var events = new EventSink(profile, container.Header);
        try
        {
            while (container.ReadBlock(events))
            {
            }
        }
        catch (DecodeException error)
        {
            throw new HeapException(error.Message);
        }
        RequireWholeHeap(events, container, request, causeOfLoss);
        events.Processes.Describe(profile, events.Header, []);
        (profile.Description.ProcessId, profile.Description.StartedAt) = ((uint)request.Pid, container.Header.StartedAt);
        GcDumpWriter.Write(PrivateFile.Create(request.Draft, 1 << 16), HeapGraphBuilder.Build(events.Heap, file), profile.Description, container.Header.PointerBytes == 8);
    }

    /// <summary>A .gcdump cannot say that it is incomplete, and other tools would show it as a smaller heap.</summary>
    private static void RequireWholeHeap(EventSink events, TraceContainer container, RecordRequest request, string causeOfLoss)
    {
        string? problem = events.Heap switch
        {
            _ when !container.ReachedEndMark => "ended before it had sent its heap: take the snapshot while it runs",
            _ when events.Lost.Count > 0 => $"lost {events.Lost.Count:N0} events, because {causeOfLoss}",
            { Objects.Count: 0 } => "sent no heap: take the snapshot once it has started, and when no other tool is taking one",
            _ when HeapGraphBuilder.FindGap(events) is string gap => $"sent an incomplete heap ({gap}): try again",
            _ when TraceHeap.CountUnnamedTypes(events.Heap) > 0 => "did not name all its types: stop other tools that record it, and try again",
            _ => null,
        };
        if (problem is not null)
        {
            throw new HeapException($"No snapshot was saved. Process {request.Pid} {problem}.");
        }
    }
}
