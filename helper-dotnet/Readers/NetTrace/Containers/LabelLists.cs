using Dotflame.Decoder.NetTrace.Listing;

namespace Dotflame.Decoder.NetTrace.Containers;

/// <summary>Version 6 keeps an event's activity id, trace id and other labels in lists that events refer to.</summary>
internal sealed class LabelLists
{
    public sealed record Labels(Guid ActivityId, List<FieldValue> Others);

    private enum Kind { ActivityId = 1, RelatedActivityId, TraceId, SpanId, Text, Number, Opcode, Keywords, Level, Version }

    private const int IsLast = 0x80;
    private readonly Dictionary<uint, Labels> lists = [];

    public void AddBlock(ByteReader reader)
    {
        uint index = reader.U32();
        for (uint left = reader.U32(); left > 0; left--, index++)
        {
            Limits.Check(lists.Count + 1L, Limits.LabelLists, "lists of labels between sequence points");
            if (Read(ref reader) is not Labels labels)
            {
                // A later version's label has no known length, so the rest is lost.
                return;
            }
            lists[index] = labels;
        }
    }

    public void Expire() => lists.Clear();

    public Labels? Find(uint index) => index == 0 ? null : lists.GetValueOrDefault(index);

    private static Labels? Read(ref ByteReader reader)
    {
        var labels = new Labels(Guid.Empty, []);
        for (int head = 0; (head & IsLast) == 0;)
        {
            head = reader.U8();
            switch ((Kind)(head & ~IsLast))
            {
                case Kind.ActivityId:
                    labels = labels with { ActivityId = new Guid(reader.Bytes(16)) };
                    break;
                case Kind.TraceId:
                    labels.Others.Add(new("Labels.TraceId", PayloadText.Hex(reader.Bytes(16))));
                    break;
                case Kind.SpanId:
                    labels.Others.Add(new("Labels.SpanId", $"{reader.U64():x16}"));
                    break;
                case Kind.Text:
                    labels.Others.Add(new(ReadName(ref reader), reader.Utf8(reader.VarInt())));
                    break;
                case Kind.Number:
                    labels.Others.Add(new(ReadName(ref reader), PayloadReader.FromZigZag(reader.VarInt()).ToString()));
                    break;
                case Kind.RelatedActivityId:
                    reader.Skip(16);
                    break;
                case Kind.Keywords:
                    reader.Skip(8);
                    break;
                case Kind.Opcode or Kind.Level or Kind.Version:
                    reader.Skip(1);
                    break;
                default:
                    return null;
            }
        }
        SqlFields.Mask("", labels.Others);
        return labels;
    }

    private static string ReadName(ref ByteReader reader) => EventMetadata.Shorten("Labels." + reader.Utf8(reader.VarInt()));
}
