using System.Runtime.InteropServices;
using System.Text;

namespace Dotflame.Decoder.Capture;

/// <summary>An event that the runtime's session did not write.</summary>
internal readonly record struct AddedEvent(uint MetadataId, long Ticks, ulong Thread, byte[] Payload)
{
    /// <summary>Innermost first.</summary>
    public ulong[]? Stack { get; init; }
}

/// <summary>Writes blocks of a version 4 trace. The events that it adds are numbered as those of one capturing thread.</summary>
internal sealed class BlockWriter(Stream output, long captureThread)
{
    private const byte HasMetadataId = 1, HasSequence = 2, HasThread = 4, HasStack = 8, IsSorted = 64, HasPayloadSize = 128;

    /// <summary>Above the runtime's, which begin at 1 after each sequence point.</summary>
    private const int FirstStackId = 1 << 27;
    private const int MostRememberedStacks = 1 << 16;
    private const ushort BlockHeaderBytes = 20;
    private const int MostEventsInBlock = 1000;
    private const byte EndOfStream = 1;
    private const byte EndObject = 6;
    private readonly Dictionary<ulong[], int> stackIds = new(EqualityComparer<ulong[]>.Create((one, other) => one.AsSpan().SequenceEqual(other), HashOf));
    private int nextStackId = FirstStackId;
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

    /// <summary>A reader forgets all stacks at a sequence point.</summary>
    public void PassSequencePoint()
    {
        stackIds.Clear();
        nextStackId = FirstStackId;
    }

    private static int HashOf(ulong[] stack)
    {
        var hash = new HashCode();
        hash.AddBytes(MemoryMarshal.AsBytes(stack.AsSpan()));
        return hash.ToHashCode();
    }

    private void WriteNewStacks(AddedEvent[] events)
    {
        if (stackIds.Count > MostRememberedStacks)
        {
            stackIds.Clear();
        }
        int firstId = nextStackId;
        List<ulong[]> stacks = [];
        foreach (AddedEvent added in events)
        {
            if (added.Stack is ulong[] stack && stackIds.TryAdd(stack, nextStackId))
            {
                stacks.Add(stack);
                nextStackId++;
            }
        }
        if (stacks.Count > 0)
        {
            WriteBlock("StackBlock", writer =>
            {
                writer.Write(firstId);
                writer.Write(stacks.Count);
                foreach (ulong[] stack in stacks)
                {
                    writer.Write(stack.Length * sizeof(ulong));
                    writer.Write(MemoryMarshal.AsBytes(stack.AsSpan()));
                }
            });
        }
    }

    private void WriteBlock(string blockName, Action<BinaryWriter> write)
    {
        byte[] content = BytesOf(write);
        WriteBlock(HeadOf(blockName, content.Length), content);
    }

    private void Write(string blockName, IEnumerable<AddedEvent> events, bool isSorted)
    {
        foreach (AddedEvent[] chunk in events.Chunk(MostEventsInBlock))
        {
            WriteNewStacks(chunk);
            WriteBlock(blockName, writer => WriteContent(writer, chunk, isSorted));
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

    /// <summary>In the compressed form, which runtimes write too: an event has only what differs from the one before.</summary>
    private void WriteContent(BinaryWriter writer, AddedEvent[] events, bool isSorted)
    {
        writer.Write(BlockHeaderBytes);
        writer.Write((ushort)1); // headers are compressed
        writer.Write(events[0].Ticks);
        writer.Write(events[^1].Ticks);
        (AddedEvent previous, int previousStack) = (new(0, 0, 0, []), 0);
        for (int index = 0; index < events.Length; index++)
        {
            AddedEvent added = events[index];
            int stack = added.Stack is null ? 0 : stackIds[added.Stack];
            int present = (added.MetadataId != previous.MetadataId ? HasMetadataId : 0) | (index == 0 ? HasSequence : 0) | (added.Thread != previous.Thread ? HasThread : 0)
                | (stack != previousStack ? HasStack : 0) | (added.Payload.Length != previous.Payload.Length ? HasPayloadSize : 0);
            void WriteIf(int field, long value)
            {
                if ((present & field) != 0)
                {
                    writer.Write7BitEncodedInt64(value);
                }
            }
            writer.Write((byte)(present | (isSorted ? IsSorted : 0)));
            WriteIf(HasMetadataId, added.MetadataId);
            // A reader adds 1 by itself, except for metadata, which has no numbers.
            WriteIf(HasSequence, added.MetadataId == 0 ? 0 : sequence);
            WriteIf(HasSequence, captureThread);
            WriteIf(HasSequence, 0); // processor
            WriteIf(HasThread, (long)added.Thread);
            WriteIf(HasStack, stack);
            writer.Write7BitEncodedInt64(added.Ticks - previous.Ticks);
            WriteIf(HasPayloadSize, added.Payload.Length);
            writer.Write(added.Payload);
            (previous, previousStack, sequence) = (added, stack, added.MetadataId == 0 ? sequence : sequence + 1);
        }
    }
}
