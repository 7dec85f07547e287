using System.Text.Json;
using Dotflame.Decoder.Capture;
using Dotflame.Decoder.Capture.Memory;
using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.NetTrace.Containers;
using Dotflame.Decoder.NetTrace.Events;
using Dotflame.Decoder.Protocol;

namespace Dotflame.Decoder.Watch;

/// <summary>Turns the blocks of a live trace into lines: a `reading` for each value, `notFinite` where JSON cannot hold it, and a `meterEvent` for all else that meters say.</summary>
internal sealed class CounterLines(TraceHeader header, StatusLines status, ResidentMemory? memory)
{
    private readonly EventTypes types = new();
    private readonly CounterReader reader = new();

    public void Add(Span<byte> head, ReadOnlySpan<byte> content)
    {
        bool isMetadata = StreamedTrace.NameIn(head).SequenceEqual("MetadataBlock"u8);
        if (!isMetadata && !StreamedTrace.NameIn(head).SequenceEqual("EventBlock"u8))
        {
            return;
        }
        for (var cursor = new EventCursor(content, 0, isVersion6: false); cursor.MoveNext();)
        {
            if (isMetadata)
            {
                types.DefineFromPayload(cursor.Event.Payload);
            }
            else if (types.Find(cursor.MetadataId) is { Kind: EventKind.Counter or EventKind.Meter } type)
            {
                Send(type, cursor.Event.Payload, cursor.Event.Ticks);
            }
        }
    }

    private void Send(EventType type, ReadOnlySpan<byte> payload, long ticks)
    {
        double timeMs = ((header.StartedAt ?? DateTime.UnixEpoch) - DateTime.UnixEpoch).TotalMilliseconds + header.MsSinceStart(ticks);
        List<(Counter Counter, double Value)> readings = [.. reader.Read(type, payload)];
        // The resident size is read when the runtime reads its heap, so that the two fit each other.
        if (readings is [({ Provider: "System.Runtime", Name: "gc-heap-size" }, _)])
        {
            readings.AddRange(memory?.ReadIfDue()?.Readings ?? []);
        }
        foreach ((Counter counter, double value) in readings)
        {
            status.Send(json =>
            {
                json.WriteStartObject(double.IsFinite(value) ? "reading" : "notFinite");
                ProfileJson.WriteCounter(json, counter);
                json.WriteBoolean("isMeter", type.Kind == EventKind.Meter);
                json.WriteNumber("timeMs", Math.Round(timeMs));
                if (double.IsFinite(value))
                {
                    json.WriteNumber("value", value);
                }
                else
                {
                    json.WriteString("value", double.IsNaN(value) ? "NaN" : "infinite");
                }
                json.WriteEndObject();
            });
        }
        if (type is { Kind: EventKind.Meter, Layout: not null } && !type.Name.EndsWith("ValuePublished", StringComparison.Ordinal))
        {
            Dictionary<string, object> fields = type.Layout.Read(payload);
            status.Send(json => WriteEvent(json, type.Name, fields));
        }
    }

    private static void WriteEvent(Utf8JsonWriter json, string name, Dictionary<string, object> fields)
    {
        json.WriteStartObject("meterEvent");
        json.WriteString("event", name);
        foreach ((string field, object value) in fields)
        {
            json.WriteString(field, value.ToString());
        }
        json.WriteEndObject();
    }
}
