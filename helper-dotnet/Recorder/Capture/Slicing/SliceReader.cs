using System.Buffers.Binary;
using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.NetTrace.Containers;

namespace Dotflame.Decoder.Capture.Slicing;

/// <summary>Passes the events of one slice's session on to the recording, and works out what they cost.</summary>
internal sealed class SliceReader(CostlyEvents wanted, AddedEvents events, Dictionary<string, uint> definedIds, Redactor? redactor)
{
    /// <summary>The processor time that it takes to walk and pass on a stack.</summary>
    private const long StackByteNs = 30;

    /// <summary>Above the ids of the trace itself, and of the other sessions that are merged into it.</summary>
    private const uint FirstMetadataId = 4 << 20;
    private readonly Dictionary<uint, (uint Id, Redactor.Rule? Rule)> types = [];
    private readonly Dictionary<uint, byte[]> stacks = [];
    private readonly LostEvents lost = new();
    private long costNs;
    private TraceHeader? header;

    /// <summary>Gets each event's time and thread, before the recording does.</summary>
    public Action<TraceHeader, long, ulong>? OnEvent { get; init; }

    public double TakeCostSeconds() => Interlocked.Exchange(ref costNs, 0) / 1e9;

    public Task ReadAsync(Stream input) => StreamedTrace.ReadSideSessionAsync(input, Take, read => header = read);

    private void Take(ReadOnlySpan<byte> name, ReadOnlySpan<byte> content)
    {
        long lostBefore = lost.Count;
        var reader = new ByteReader(content);
        if (name.SequenceEqual("EventBlock"u8))
        {
            TakeEvents(content);
        }
        else if (name.SequenceEqual("MetadataBlock"u8))
        {
            for (var cursor = new EventCursor(content, 0, isVersion6: false); cursor.MoveNext();)
            {
                Define(cursor.Event.Payload.ToArray());
            }
        }
        else if (name.SequenceEqual("StackBlock"u8))
        {
            for ((uint id, uint left) = (reader.U32(), reader.U32()); left > 0; left--)
            {
                stacks[id++] = reader.Bytes(reader.U32()).ToArray();
            }
        }
        else if (name.SequenceEqual("SPBlock"u8))
        {
            lost.OnSequencePoint(reader);
            stacks.Clear();
        }
        events.Lose(lost.Count - lostBefore);
        Interlocked.Add(ref costNs, (lost.Count - lostBefore) * wanted.EventNs);
    }

    private void TakeEvents(ReadOnlySpan<byte> block)
    {
        long blockNs = 0;
        for (var cursor = new EventCursor(block, 0, isVersion6: false); cursor.MoveNext();)
        {
            lost.OnEvent(cursor.CaptureThread, cursor.Sequence);
            byte[]? stack = stacks.GetValueOrDefault(cursor.Event.StackId);
            blockNs += wanted.EventNs + StackByteNs * (stack?.Length ?? 0);
            if (types.TryGetValue(cursor.MetadataId, out (uint Id, Redactor.Rule? Rule) type))
            {
                OnEvent?.Invoke(header!, cursor.Event.Ticks, cursor.Thread);
                byte[] payload = Redactor.Apply(type.Rule, cursor.Event.Payload) ?? cursor.Event.Payload.ToArray();
                events.Add(new AddedEvent(type.Id, cursor.Event.Ticks, cursor.Thread, payload)
                {
                    Stack = stack is { Length: > 0 } ? stack : null,
                    Activity = cursor.Event.ActivityId,
                    RelatedActivity = cursor.RelatedActivityId,
                    KeepsTime = true,
                });
            }
        }
        Interlocked.Add(ref costNs, blockNs);
    }

    /// <summary>Every session numbers its types anew, and the recording defines each once.</summary>
    private void Define(byte[] definition)
    {
        var reader = new ByteReader(definition);
        (uint ownId, string provider, uint eventId) = (reader.U32(), reader.TerminatedUtf16(), reader.U32());
        // Counters go to every session of their provider.
        if (reader.TerminatedUtf16() == "EventCounters" || !wanted.Providers.Any(each => each.Name.Equals(provider, StringComparison.OrdinalIgnoreCase)) || wanted.KeptEvents?.Contains(eventId) == false)
        {
            return;
        }
        lock (definedIds)
        {
            string key = Convert.ToBase64String(definition.AsSpan(sizeof(uint)));
            if (definedIds.TryAdd(key, FirstMetadataId + (uint)definedIds.Count))
            {
                BinaryPrimitives.WriteUInt32LittleEndian(definition, definedIds[key]);
                events.Define(definition);
            }
            types[ownId] = (definedIds[key], redactor?.RuleFor(definition));
        }
    }
}
