using System.Text;

namespace Dotflame.Decoder.Capture;

/// <summary>An event without a stack, which the runtime's session did not write.</summary>
internal readonly record struct AddedEvent(uint MetadataId, long Ticks, ulong Thread, byte[] Payload);

/// <summary>Writes blocks of a version 4 trace. The events that it adds are numbered as those of one capturing thread.</summary>
internal sealed class BlockWriter(Stream output, long captureThread)
{
    /// <summary>Metadata id, capture thread and sequence, thread, and payload size.</summary>
    private const byte PresentFields = 1 | 2 | 4 | 128;
    private const byte IsSorted = 64;
    private const ushort BlockHeaderBytes = 20;
    private const int MostEventsInBlock = 1000;
    private const byte EndOfStream = 1;
    private const byte EndObject = 6;
    private uint sequence;

    public static byte[] BytesOf(Action<BinaryWriter> write)
    {
        using var bytes = new MemoryStream();
        using var writer = new BinaryWriter(bytes);
        write(writer);
        return bytes.ToArray();
    }

    public void WriteDefinitions(IEnumerable<byte[]> definitions, long ticks) =>
        Write("MetadataBlock", definitions.Select(payload => new AddedEvent(0, ticks, 0, payload)), isSorted: true);

    /// <summary><paramref name="isSorted"/> promises a reader that no earlier event follows in the file.</summary>
    public void WriteEvents(IEnumerable<AddedEvent> events, bool isSorted) => Write("EventBlock", events, isSorted);

    /// <summary><paramref name="head"/> is the block's type and size. The padding after it depends on the place in the file.</summary>
    public void WriteBlock(ReadOnlySpan<byte> head, ReadOnlySpan<byte> content) =>
        output.Write([.. head, .. new byte[-(output.Position + head.Length) & 3], .. content, EndObject]);

    public void WriteEndMark() => output.WriteByte(EndOfStream);

    private void Write(string blockName, IEnumerable<AddedEvent> events, bool isSorted)
    {
        foreach (AddedEvent[] chunk in events.Chunk(MostEventsInBlock))
        {
            byte[] content = BytesOf(writer => WriteContent(writer, chunk, isSorted));
            WriteBlock(HeadOf(blockName, content.Length), content);
        }
    }

    private static byte[] HeadOf(string blockName, int contentBytes) => BytesOf(writer =>
    {
        writer.Write([5, 5, 1]); // begin the object, and its type
        writer.Write(2); // version
        writer.Write(2); // oldest reader
        writer.Write(blockName.Length);
        writer.Write(Encoding.ASCII.GetBytes(blockName));
        writer.Write(EndObject);
        writer.Write(contentBytes);
    });

    /// <summary>In the compressed form, which runtimes write too: number and time are steps from the block's previous event.</summary>
    private void WriteContent(BinaryWriter writer, AddedEvent[] events, bool isSorted)
    {
        writer.Write(BlockHeaderBytes);
        writer.Write((ushort)1); // headers are compressed
        writer.Write(events[0].Ticks);
        writer.Write(events[^1].Ticks);
        (uint previousNumber, long previousTicks) = (0, 0);
        foreach (AddedEvent added in events)
        {
            writer.Write((byte)(PresentFields | (isSorted ? IsSorted : 0)));
            writer.Write7BitEncodedInt64(added.MetadataId);
            // A reader adds 1 by itself, except for metadata, which has no numbers.
            writer.Write7BitEncodedInt64(added.MetadataId == 0 ? 0 : sequence++ - previousNumber);
            writer.Write7BitEncodedInt64(captureThread);
            writer.Write7BitEncodedInt(0); // processor
            writer.Write7BitEncodedInt64((long)added.Thread);
            writer.Write7BitEncodedInt64(added.Ticks - previousTicks);
            writer.Write7BitEncodedInt(added.Payload.Length);
            writer.Write(added.Payload);
            (previousNumber, previousTicks) = (sequence, added.Ticks);
        }
    }
}
