using System.Buffers.Binary;
using System.Diagnostics.Tracing;
using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.NetTrace.Containers;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture;

/// <summary>
/// A second session, which follows the code that the runtime compiles and first calls. Names and the JIT's times need
/// the verbose level, at which the recording's own session would also get an event for every 100 KB allocated.
/// </summary>
internal sealed class CodeSession : IAsyncDisposable
{
    private const uint FirstMetadataId = 2 << 20;
    private const long ILMapKeyword = 0x20000, EntryPointKeyword = 0x20_0000_0000, InlineTreeKeyword = 0x40000;
    private const int MostEntryPoints = 1_000_000;
    private static readonly TimeSpan StopLimit = TimeSpan.FromSeconds(5), HeaderLimit = TimeSpan.FromSeconds(2);
    private readonly TaskCompletionSource header = new(TaskCreationOptions.RunContinuationsAsynchronously);
    private readonly Dictionary<uint, EventKind> kinds = [];
    private readonly EventPipeSession? session;
    private readonly Task reading;

    private CodeSession(EventPipeSession? session, bool passesLoadsOn)
    {
        (this.session, PassesLoadsOn) = (session, passesLoadsOn && session is not null);
        reading = session is null ? Task.CompletedTask : StreamedTrace.ReadSideSessionAsync(session.EventStream, Take, _ => header.SetResult());
    }

    /// <summary>Whether the recording gets each compiled method from here, with its map of lines.</summary>
    public bool PassesLoadsOn { get; }
    public int? Peer => session is null ? null : Sessions.PeerOf(session);

    /// <summary>Both sessions have the same clock.</summary>
    public AddedEvents Events { get; } = new(RecorderEvent.CodeThread) { ToTraceTicks = ticks => ticks };

    /// <summary>The first calls of precompiled methods. Only a trace that never gets its rundown needs them.</summary>
    public List<AddedEvent> EntryPoints { get; } = [];

    /// <summary>Where code has been freed, so that what the early rundown lists there is out of date.</summary>
    public HashSet<ulong> FreedStarts { get; } = [];

    public static async Task<CodeSession> StartAsync(DiagnosticsClient client, RecordRequest request)
    {
        // A recording that has loads of its own needs only the level: the runtime adds names if any session is verbose.
        bool passesLoadsOn = request.Sampler is not null && request.MethodLoadLevel is null;
        long keywords = (passesLoadsOn ? RecordRequest.JitKeyword | ILMapKeyword : 0) | (request.WantsRundown ? EntryPointKeyword : 0);
        EventPipeProvider[] providers =
        [
            new(EventTypes.Runtime, EventLevel.Verbose, keywords),
            .. passesLoadsOn ? [new EventPipeProvider(EventTypes.RuntimePrivate, EventLevel.Verbose, InlineTreeKeyword)] : Array.Empty<EventPipeProvider>(),
        ];
        try
        {
            bool isNeeded = keywords != 0 || request.MethodLoadLevel == EventLevel.Informational;
            return new CodeSession(isNeeded ? await Sessions.StartAsync(client, providers, Math.Max(1, request.BufferMb / 4), Sessions.NoRundown) : null, passesLoadsOn);
        }
        catch (ServerErrorException)
        {
            // The rundown then names the methods.
            return new CodeSession(null, false);
        }
    }

    /// <summary>A runtime that waits at its start sends no header until it is resumed.</summary>
    public async Task<bool> RuntimeHasStartedAsync() => await Task.WhenAny(header.Task, Task.Delay(HeaderLimit)) == header.Task;

    public async ValueTask DisposeAsync()
    {
        await StopAsync();
        session?.Dispose();
    }

    public async Task StopAsync()
    {
        if (!reading.IsCompleted)
        {
            _ = Sessions.StopAsync(session!);
            await Task.WhenAny(reading, Task.Delay(StopLimit));
        }
    }

    private void Take(ReadOnlySpan<byte> name, ReadOnlySpan<byte> content)
    {
        bool isMetadata = name.SequenceEqual("MetadataBlock"u8);
        if (!isMetadata && !name.SequenceEqual("EventBlock"u8))
        {
            return;
        }
        for (var cursor = new EventCursor(content, 0, isVersion6: false); cursor.MoveNext();)
        {
            var added = new AddedEvent(FirstMetadataId + cursor.MetadataId, cursor.Event.Ticks, cursor.Thread, cursor.Event.Payload.ToArray());
            if (isMetadata)
            {
                Define(added.Payload);
            }
            else if (kinds.TryGetValue(cursor.MetadataId, out EventKind kind) && kind != EventKind.EntryPoint)
            {
                if (kind == EventKind.MethodUnload)
                {
                    FreedStarts.Add(MethodMap.StartOf(added.Payload));
                }
                if (kind != EventKind.InlineTree || InlineTrees.HasInlinees(added.Payload))
                {
                    Events.Add(added);
                }
            }
            else if (kind == EventKind.EntryPoint && EntryPoints.Count < MostEntryPoints)
            {
                EntryPoints.Add(added);
            }
        }
    }

    private void Define(byte[] definition)
    {
        var reader = new ByteReader(definition);
        uint id = reader.U32();
        EventKind kind = EventTypes.Classify(reader.TerminatedUtf16(), reader.U32(), "");
        if (kind is EventKind.EntryPoint or EventKind.JitStart or EventKind.MethodLoad or EventKind.MethodUnload or EventKind.ILMap or EventKind.InlineTree)
        {
            kinds[id] = kind;
            BinaryPrimitives.WriteUInt32LittleEndian(definition, FirstMetadataId + id);
            Events.Define(definition);
        }
    }
}
