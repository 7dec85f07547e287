using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.NetTrace;

internal enum EventKind
{
    Other,
    Sample,
    MethodLoad,
    MethodUnload,
    MethodRundown,
    Module,
    ProcessInfo,
    RuntimeInfo,
    RundownComplete,
}

internal sealed record EventType(EventKind Kind, bool IsRundown);

/// <summary>What each metadata id stands for. The runtime's events come without names or fields, so provider and id decide.</summary>
internal sealed class EventTypes
{
    private const string Sampler = "Microsoft-DotNETCore-SampleProfiler";
    private const string EventPipe = "Microsoft-DotNETCore-EventPipe";
    private const string Runtime = "Microsoft-Windows-DotNETRuntime";
    private const string Rundown = "Microsoft-Windows-DotNETRuntimeRundown";
    private readonly IndexTable ids = new(Limits.EventTypes, "event types");
    private readonly List<EventType> types = [];

    public void Define(ReadOnlySpan<byte> payload)
    {
        var reader = new ByteReader(payload);
        int index = ids.Intern(reader.U32());
        string provider = reader.TerminatedUtf16();
        var type = new EventType(Classify(provider, reader.U32()), provider == Rundown);
        if (index == types.Count)
        {
            types.Add(type);
        }
        types[index] = type;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public EventType Find(uint metadataId)
    {
        int index = ids.Find(metadataId);
        return index >= 0 ? types[index] : throw DecodeException.Damaged("an event has an undefined type");
    }

    private static EventKind Classify(string provider, uint eventId) => (provider, eventId) switch
    {
        (Sampler, 0) => EventKind.Sample,
        (EventPipe, 1) => EventKind.ProcessInfo,
        (Runtime or Rundown, 143) => EventKind.MethodLoad,
        (Runtime, 144) => EventKind.MethodUnload,
        (Rundown, 144) => EventKind.MethodRundown,
        (Runtime, 152 or 153) or (Rundown, 153 or 154) => EventKind.Module,
        (Runtime or Rundown, 187) => EventKind.RuntimeInfo,
        (Rundown, 146) => EventKind.RundownComplete,
        _ => EventKind.Other,
    };
}
