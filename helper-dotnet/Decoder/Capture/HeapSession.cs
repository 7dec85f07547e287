using System.Diagnostics.Tracing;
using Dotflame.Decoder.Heap;
using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.NetTrace.Containers;
using Dotflame.Decoder.NetTrace.Heap;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture;

/// <summary>Its message is for the user.</summary>
internal sealed class HeapException(string message) : Exception(message);

/// <summary>Takes a heap snapshot. The runtime pauses the program only for its own collection, so nothing that happens here can leave it stopped.</summary>
internal static class HeapSession
{
    /// <summary>GC, types, their names, the heap's objects, and the keyword that forces a collection.</summary>
    private const long HeapKeywords = 0x1980001;
    private const long GcKeyword = 0x1;
    private static readonly TimeSpan LongestCollection = TimeSpan.FromMinutes(10);

    public static async Task TakeAsync(RecordRequest request, Action collected, Task stop)
    {
        DiagnosticPorts.Require(request.Pid);
        var client = new DiagnosticsClient(request.Pid);
        string trace = request.Draft + ".heap";
        try
        {
            // The runtime names each type once, and forgets which it has named only when another session has come and gone.
            // Its provider also builds 200 kB of metadata at its first use, which would look like growth in the next snapshot.
            using (EventPipeSession reset = await Sessions.StartAsync(client, [new(RecordRequest.Runtime, EventLevel.Informational, GcKeyword)], bufferMb: 1, Sessions.NoRundown))
            {
                await Sessions.CopyAsync(reset, trace, Task.CompletedTask);
            }
            // The session starts only once the collection is over and all its events are in the buffer.
            Task<EventPipeSession> starting = Sessions.StartAsync(client, [new(RecordRequest.Runtime, EventLevel.Verbose, HeapKeywords)], request.BufferMb, Sessions.FullRundown, LongestCollection);
            if (await Task.WhenAny(starting, stop) != starting)
            {
                throw new HeapException("The heap snapshot was cancelled: the program runs on once its collection ends.");
            }
            using (EventPipeSession session = await starting)
            {
                collected();
                await Sessions.CopyAsync(session, trace, Task.CompletedTask);
            }
            Convert(trace, request);
        }
        catch
        {
            File.Delete(request.Draft);
            throw;
        }
        finally
        {
            File.Delete(trace);
        }
    }

    private static void Convert(string trace, RecordRequest request)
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
        RequireWholeHeap(events, container, request);
        events.Processes.Describe(profile, events.Header, []);
        (profile.Description.ProcessId, profile.Description.StartedAt) = ((uint)request.Pid, container.Header.StartedAt);
        GcDumpWriter.Write(new FileStream(request.Draft, FileMode.Create, FileAccess.Write, FileShare.Read, 1 << 16), HeapGraphBuilder.Build(events.Heap, file), profile.Description, container.Header.PointerBytes == 8);
    }

    /// <summary>A .gcdump cannot say that it is incomplete, and other tools would show it as a smaller heap.</summary>
    private static void RequireWholeHeap(EventSink events, TraceContainer container, RecordRequest request)
    {
        string? problem = events.Heap switch
        {
            _ when !container.ReachedEndMark => "ended before it had sent its heap: take the snapshot while it runs",
            _ when events.Lost.Count > 0 => $"lost {events.Lost.Count:N0} events, because its heap does not fit in a buffer of {request.BufferMb:N0} MB: use dotflame record --heap with a larger --buffersize, about 70 MB for each million objects",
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
