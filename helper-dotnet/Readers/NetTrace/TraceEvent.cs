namespace Dotflame.Decoder.NetTrace;

/// <summary>An event as every container delivers it. Its spans last until the next block is read.</summary>
internal ref struct TraceEvent
{
    public EventType Type;
    public TraceThread Thread;
    public long Ticks;

    /// <summary>Empty where the event belongs to no activity.</summary>
    public Guid ActivityId;

    /// <summary>Version 6 can attach further values, such as a trace id.</summary>
    public List<Listing.FieldValue>? Labels;
    public ReadOnlySpan<byte> Payload;
    public long PayloadFileOffset;

    /// <summary>0 where the stack is inline, as in .netperf, or absent.</summary>
    public uint StackId;
    public ReadOnlySpan<byte> InlineStack;
}
