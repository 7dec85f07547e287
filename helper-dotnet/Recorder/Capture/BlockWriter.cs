using System.Text;

namespace Dotflame.Decoder.Capture;

/// <summary>An event that the runtime's session did not write.</summary>
internal readonly record struct AddedEvent(uint MetadataId, long Ticks, ulong Thread, byte[] Payload)
{
    /// <summary>Addresses of the trace's size, innermost first.</summary>
    public byte[]? Stack { get; init; }
    public Guid Activity { get; init; }
    public Guid RelatedActivity { get; init; }

    /// <summary>Its time is measured against others', so it is never moved.</summary>
    public bool KeepsTime { get; init; }

    /// <summary>About what it takes in memory, with its place in a queue and the heads of its arrays.</summary>
    public long Bytes => 160 + Payload.Length + (Stack?.Length ?? 0);
}

/// <summary>Writes blocks of a version 4 trace. The events that it adds are numbered as those of one capturing thread.</summary>
internal sealed class BlockWriter(Stream output, long captureThread)
{
    private const byte HasMetadataId = 1, HasSequence = 2, HasThread = 4, HasStack = 8, HasActivity = 16, HasRelatedActivity = 32, IsSorted = 64, HasPayloadSize = 128;

    private const int MostRememberedStacks = 1 << 16;
    private const ushort BlockHeaderBytes = 20;
    private const int MostEventsInBlock = 1000;
    private const byte EndOfStream = 1;
    private const byte EndObject = 6;
    private readonly Dictionary<byte[], int> stackIds = new(EqualityComparer<byte[]>.Create((one, other) => one.AsSpan().SequenceEqual(other), HashOf));
    private int stackCount;
    private uint sequence;

    /// <summary>Above the runtime's ids, which begin at 1 after each sequence point, and apart from every other writer's.</summary>
    private int NextStackId => ((int)(int.MaxValue - captureThread + 1) << 27) + stackCount;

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

    /// <summary>Leaves a gap in the numbers, by which every reader counts lost events.</summary>
    public void Lose(long count) => sequence += (uint)count;

    public void WriteEndMark() => output.WriteByte(EndOfStream);

    /// <summary>A reader forgets all stacks at a sequence point.</summary>
    public void PassSequencePoint()
    {
        stackIds.Clear();
        stackCount = 0;
    }

    private static int HashOf(byte[] stack)
    {
        var hash = new HashCode();
        hash.AddBytes(stack);
        return hash.ToHashCode();
    }

    private void WriteNewStacks(AddedEvent[] events)
    {
        if (stackIds.Count > MostRememberedStacks)
        {
            stackIds.Clear();
        }
        int firstId = NextStackId;
        List<byte[]> stacks = [];
        foreach (AddedEvent added in events)
        {
            if (added.Stack is byte[] stack && stackIds.TryAdd(stack, NextStackId))
            {
                stacks.Add(stack);
                stackCount++;
            }
        }
        if (stacks.Count > 0)
        {
            WriteBlock("StackBlock", writer =>
            {
                writer.Write(firstId);
                writer.Write(stacks.Count);
                foreach (byte[] stack in stacks)
                {
                    writer.Write(stack.Length);
                    writer.Write(stack);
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
        writer.Write(events.Min(each => each.Ticks));
        writer.Write(events.Max(each => each.Ticks));
        (AddedEvent previous, int previousStack) = (new(0, 0, 0, []), 0);
        for (int index = 0; index < events.Length; index++)
        {
            AddedEvent added = events[index];
            int stack = added.Stack is null ? 0 : stackIds[added.Stack];
            int present = (added.MetadataId != previous.MetadataId ? HasMetadataId : 0) | (index == 0 ? HasSequence : 0) | (added.Thread != previous.Thread ? HasThread : 0)
                | (stack != previousStack ? HasStack : 0) | (added.Payload.Length != previous.Payload.Length ? HasPayloadSize : 0)
                | (added.Activity != previous.Activity ? HasActivity : 0) | (added.RelatedActivity != previous.RelatedActivity ? HasRelatedActivity : 0);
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
            writer.Write((present & HasActivity) != 0 ? added.Activity.ToByteArray() : []);
            writer.Write((present & HasRelatedActivity) != 0 ? added.RelatedActivity.ToByteArray() : []);
            WriteIf(HasPayloadSize, added.Payload.Length);
            writer.Write(added.Payload);
            (previous, previousStack, sequence) = (added, stack, added.MetadataId == 0 ? sequence : sequence + 1);
        }
    }
}
