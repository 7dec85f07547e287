namespace Dotflame.Decoder.NetTrace.Containers;

/// <summary>The activity ids in version 6's lists of labels. No event that is read depends on any other label.</summary>
internal sealed class LabelLists
{
    private enum Kind { ActivityId = 1, RelatedActivityId, TraceId, SpanId, Text, Number, OpCode, Keywords, Level, Version }

    private const int IsLast = 0x80;
    private const int GuidBytes = 16;
    private readonly Dictionary<uint, Guid> activityIds = [];

    public Guid ActivityIdOf(uint list) => list == 0 ? Guid.Empty : activityIds.GetValueOrDefault(list);

    /// <summary>Lists last until the next sequence point.</summary>
    public void Expire() => activityIds.Clear();

    public void AddBlock(ByteReader reader)
    {
        uint list = reader.U32();
        for (uint left = reader.U32(); left > 0; left--, list++)
        {
            activityIds.Remove(list);
            for (int head = 0; (head & IsLast) == 0;)
            {
                head = reader.U8();
                if ((Kind)(head & ~IsLast) == Kind.ActivityId)
                {
                    Limits.Check(activityIds.Count + 1L, Limits.Nodes, "activity ids between sequence points");
                    activityIds[list] = new Guid(reader.Bytes(GuidBytes));
                }
                else if (!TrySkip(ref reader, (Kind)(head & ~IsLast)))
                {
                    // The size of a newer kind is unknown, so the events of the remaining lists stay without ids.
                    return;
                }
            }
        }
    }

    private static bool TrySkip(ref ByteReader reader, Kind kind)
    {
        if (kind is Kind.Text or Kind.Number)
        {
            reader.Skip((long)reader.VarInt()); // key
            ulong value = reader.VarInt();
            reader.Skip(kind == Kind.Text ? (long)value : 0);
            return true;
        }
        reader.Skip(kind switch
        {
            Kind.RelatedActivityId or Kind.TraceId => GuidBytes,
            Kind.SpanId or Kind.Keywords => 8,
            Kind.OpCode or Kind.Level or Kind.Version => 1,
            _ => 0,
        });
        return Enum.IsDefined(kind);
    }
}
