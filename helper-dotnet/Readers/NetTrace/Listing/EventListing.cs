using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Dotflame.Decoder.NetTrace.Listing;

/// <summary>Gathers every event for the Events view. Only the `events` command has one, so opening a trace does not pay for it.</summary>
internal sealed class EventListing(TraceHeader header, bool isVersion6, int textLimitBytes)
{
    private sealed class ListedType(int index, EventDefinition definition)
    {
        public int Index => index;
        public EventDefinition Definition => definition;
    }

    private record struct Row(int Thread, int Node, int Payload);

    private const int MostShortPayloads = 1 << 16;
    private readonly ConditionalWeakTable<EventType, ListedType> listedTypes = [];
    private readonly OrderedDictionary<(string Provider, string Name), int> typeIndexes = [];
    private readonly OrderedDictionary<TraceThread, int> threadIndexes = [];
    private readonly List<double> timesMs = [];
    private readonly List<Row> rows = [];
    private readonly List<int> payloadTypes = [];
    private readonly PayloadText text = new(textLimitBytes);
    private readonly List<FieldValue> values = [];

    /// <summary>Samples and suspensions are most of a trace, and repeat a few short payloads.</summary>
    private readonly Dictionary<(ListedType Type, int Length, UInt128 Bytes), int> shortPayloads = [];
    private readonly Dictionary<int, int> leftOutPayloads = [];
    private long leftOutCount;

    public void Define(EventType type, uint id, string name, ByteReader afterName)
    {
        var definition = new EventDefinition(type.Provider, id, name, afterName, isVersion6);
        typeIndexes.TryAdd((definition.Provider, definition.Name), typeIndexes.Count);
        Limits.Check(typeIndexes.Count, Limits.EventTypes, "event types");
        listedTypes.Add(type, new ListedType(typeIndexes[(definition.Provider, definition.Name)], definition));
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public void Add(in TraceEvent current, StackTable stacks)
    {
        if (rows.Count == Limits.ListedEvents)
        {
            throw new DecodeException($"The trace has more than {Limits.ListedEvents:N0} events, too many to list; record a shorter one.");
        }
        threadIndexes.TryAdd(current.Thread, threadIndexes.Count, out int thread);
        listedTypes.TryGetValue(current.Type, out ListedType? type);
        timesMs.Add(header.MsSinceStart(current.Ticks));
        rows.Add(new Row(thread, stacks.NodeOf(current), PayloadOf(current, type!)));
    }

    /// <summary>Comes after the profile has its threads, and appends those that only have events.</summary>
    public void AddTo(Profile profile, int[] functionNodeOf, ProcessTable processes, Action keepAlive)
    {
        int[] threadPlaces = processes.Place(profile, threadIndexes.Keys);
        double[] times = [.. timesMs];
        int[] order = SortStably(times);
        keepAlive();
        int[] Column(Func<Row, int> pick) => Array.ConvertAll(order, row => pick(rows[row]));
        profile.Tables.Add(new ColumnTable("events:rows").With("timeMs", times)
            .With("thread", Column(row => threadPlaces[row.Thread]))
            .With("payload", Column(row => row.Payload))
            .WithNodes("node", Column(row => functionNodeOf[row.Node])));
        profile.Tables.Add(new ColumnTable("events:payloads").With("type", payloadTypes.ToArray()).With("end", text.Ends.ToArray())
            .With("shape", text.Shapes.OfPayload.ToArray()));
        profile.Tables.Add(new ColumnTable("events:shapes").With("example", text.Shapes.Examples.ToArray()));
        profile.Tables.Add(new ColumnTable("events:text").With("bytes", text.ToArray()));
        profile.EventTypes = [.. typeIndexes.Keys];
        if (leftOutCount > 0)
        {
            profile.Warnings.Add(new Warning("payloads-left-out",
                $"The payloads of {leftOutCount:N0} late events are left out and cannot be searched, since the limit is {textLimitBytes:N0} bytes of text; record a shorter trace or fewer providers."));
        }
    }

    /// <summary>Returns where each time came from. Events at the same time keep the file's order, so that an event's number is fixed.</summary>
    private static int[] SortStably(double[] times)
    {
        int[] order = [.. Enumerable.Range(0, times.Length)];
        Array.Sort(times, order);
        for (int start = 0, end = 1; start < times.Length; start = end++)
        {
            while (end < times.Length && times[end] == times[start])
            {
                end++;
            }
            order.AsSpan(start..end).Sort();
        }
        return order;
    }

    private int PayloadOf(in TraceEvent current, ListedType type)
    {
        if (current.Labels is not null || current.ActivityId != Guid.Empty || current.Payload.Length > Unsafe.SizeOf<UInt128>())
        {
            return AddPayload(current, type);
        }
        UInt128 bytes = 0;
        current.Payload.CopyTo(MemoryMarshal.AsBytes(new Span<UInt128>(ref bytes)));
        if (!shortPayloads.TryGetValue((type, current.Payload.Length, bytes), out int payload))
        {
            if (text.IsFull)
            {
                return LeaveOut(type);
            }
            if (shortPayloads.Count == MostShortPayloads)
            {
                shortPayloads.Clear();
            }
            payload = shortPayloads[(type, current.Payload.Length, bytes)] = AddPayload(current, type);
        }
        return payload;
    }

    private int AddPayload(in TraceEvent current, ListedType type)
    {
        if (text.IsFull)
        {
            return LeaveOut(type);
        }
        values.Clear();
        type.Definition.Read(current.Payload, header.PointerBytes, values);
        if (current.Labels is not null)
        {
            values.AddRange(current.Labels);
        }
        return Store(type, ActivityText.Of(current.ActivityId, current.Thread.Process.Id), values);
    }

    private int LeaveOut(ListedType type)
    {
        leftOutCount++;
        return leftOutPayloads.TryGetValue(type.Index, out int payload)
            ? payload
            : leftOutPayloads[type.Index] = Store(type, null, [new("[left out]", "the limit of text was reached")]);
    }

    private int Store(ListedType type, string? activity, List<FieldValue> fields)
    {
        text.Add(activity, fields);
        payloadTypes.Add(type.Index);
        return payloadTypes.Count - 1;
    }
}
