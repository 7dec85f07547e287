namespace Dotflame.Decoder.Capture;

internal sealed record HeldBlock(byte[] Head, byte[] Content, long ArrivedAt)
{
    private const int EarliestOffset = 4, LatestOffset = 12;

    public bool IsSequencePoint => StreamedTrace.NameIn(Head).SequenceEqual("SPBlock"u8);
    public bool HasEvents => StreamedTrace.NameIn(Head).SequenceEqual("EventBlock"u8);

    /// <summary>Null for stacks and metadata.</summary>
    public (long Earliest, long Latest)? Ticks => IsSequencePoint ? (TicksAt(0), TicksAt(0)) : HasEvents ? (TicksAt(EarliestOffset), TicksAt(LatestOffset)) : null;

    private long TicksAt(int offset) => BitConverter.ToInt64(Content, offset);
}

/// <summary>The runtime's blocks that have not been written yet.</summary>
internal sealed class HeldBlocks
{
    private readonly Queue<HeldBlock> blocks = [];

    public long Bytes { get; private set; }

    public void Add(HeldBlock block)
    {
        blocks.Enqueue(block);
        Bytes += block.Content.Length;
    }

    /// <summary>Asks only about the oldest.</summary>
    public HeldBlock? TakeIf(Func<HeldBlock, bool> isDue)
    {
        if (!blocks.TryPeek(out HeldBlock? block) || !isDue(block))
        {
            return null;
        }
        Bytes -= block.Content.Length;
        return blocks.Dequeue();
    }
}
