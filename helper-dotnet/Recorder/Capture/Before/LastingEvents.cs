using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Capture.Before;

/// <summary>Of the events that leave the ring, keeps those that are said once and still hold: names, code, waits and settings.</summary>
internal sealed class LastingEvents
{
    /// <summary>It has a limit of its own, so that a flood of one kind does not crowd out the others.</summary>
    private sealed class Table(long mostBytes)
    {
        private readonly Dictionary<ulong, List<AddedEvent>> events = [];
        private long bytes;

        public bool HasOverflowed { get; private set; }
        public IEnumerable<AddedEvent> All => events.Values.SelectMany(each => each);

        public void Add(ulong key, AddedEvent added)
        {
            if (bytes + added.Bytes > mostBytes)
            {
                HasOverflowed = true;
                return;
            }
            bytes += added.Bytes;
            events.TryAdd(key, []);
            events[key].Add(added);
        }

        public void Replace(ulong key, AddedEvent added)
        {
            Remove(key);
            Add(key, added);
        }

        public void Remove(ulong key) => bytes -= events.Remove(key, out List<AddedEvent>? gone) ? gone.Sum(each => each.Bytes) : 0;
    }

    private const long MostBytes = 8 << 20;
    private readonly Table code = new(8 * MostBytes), modules = new(MostBytes), names = new(MostBytes), waits = new(MostBytes), settings = new(MostBytes), meters = new(MostBytes);

    public bool LacksCode => code.HasOverflowed || modules.HasOverflowed;

    /// <summary>In the order in which they came.</summary>
    public IEnumerable<AddedEvent> All => new[] { settings, modules, code, names, waits, meters }.SelectMany(table => table.All).OrderBy(each => each.Ticks);

    /// <summary>Spares a copy of the runtime's other events, which are nearly all.</summary>
    public static bool MayLast(EventType type) =>
        type.Kind is (>= EventKind.MethodLoad and <= EventKind.RuntimeInfo) or EventKind.Meter;

    public void Take(EventType type, AddedEvent added)
    {
        ulong IdAt(int offset) => added.Payload.Length >= offset + sizeof(ulong) ? BitConverter.ToUInt64(added.Payload, offset) : 0;
        switch (type.Kind)
        {
            case EventKind.MethodLoad or EventKind.ILMap:
                code.Add(IdAt(0), added);
                break;
            case EventKind.InlineTree:
                code.Add(IdAt(sizeof(ushort)), added);
                break;
            case EventKind.MethodUnload:
                code.Remove(IdAt(0));
                break;
            case EventKind.Module:
                modules.Replace(IdAt(0), added);
                break;
            case EventKind.SystemThreadName:
                names.Replace(IdAt(0), added);
                break;
            // The runtime's own samples have only a type, and each stands alone.
            case EventKind.Sample when added.Payload.Length >= 2 * sizeof(int):
                TakeSample(added, BitConverter.ToInt32(added.Payload, sizeof(int)));
                break;
            case EventKind.Woke:
                waits.Remove(IdAt(0));
                break;
            case EventKind.Sampler or EventKind.CpuLimit or EventKind.ProcessInfo or EventKind.RuntimeInfo:
                settings.Replace((ulong)type.Kind, added);
                break;
            case EventKind.Slice:
                settings.Replace(KeyOf(added.Payload.AsSpan(..^sizeof(int))), added);
                break;
            // These tell an instrument's tags, and that series are missing.
            case EventKind.Meter when type.Name is "BeginInstrumentReporting" or "HistogramLimitReached" or "TimeSeriesLimitReached":
                meters.Replace(KeyOf([.. BitConverter.GetBytes(added.MetadataId), .. added.Payload]), added);
                break;
        }
    }

    private static ulong KeyOf(ReadOnlySpan<byte> bytes)
    {
        ulong hash = 0xCBF29CE484222325;
        foreach (byte each in bytes)
        {
            hash = (hash ^ each) * 0x100000001B3;
        }
        return hash;
    }

    private void TakeSample(AddedEvent sample, int runningUs)
    {
        if (runningUs == SampledFrames.Waiting)
        {
            waits.Replace(sample.Thread, sample);
        }
        else if (runningUs == SampledFrames.Ended)
        {
            waits.Remove(sample.Thread);
            names.Remove(sample.Thread);
        }
    }
}
