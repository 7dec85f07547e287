namespace Dotflame.Decoder.NetTrace.Containers;

/// <summary>Version 3, from .NET Core 2.1 and 2.2: metadata among the events, stacks inline, no sequence numbers.</summary>
internal sealed class NetPerfContainer : SerializedContainer
{
    private const int Version = 3;
    private const int GuidBytes = 16;

    public NetPerfContainer(InputFile file) : base(file) => Header = ReadHeader("netperf", magicOffset: 0);

    public override TraceHeader Header { get; }

    protected override bool Knows(string blockName) => blockName == "EventBlock";

    protected override void RequireVersion(uint version, uint minimumReaderVersion)
    {
        if (version < Version)
        {
            throw new DecodeException($"This .netperf trace has format version {version}, from .NET Core 2.0, which cannot be read; record it again on .NET Core 2.1 or later.");
        }
        if (version > Version)
        {
            throw DecodeException.Damaged($"no .netperf trace has version {version}");
        }
    }

    protected override void ReadContent(string blockName, ReadOnlySpan<byte> content, long fileOffset, EventSink sink)
    {
        TraceProcess process = sink.Processes.Process(Header.ProcessId ?? 0);
        for (var block = new ByteReader(content); block.Remaining > 0;)
        {
            var record = new ByteReader(block.Bytes(block.U32()));
            (uint metadataId, uint threadId, long ticks) = (record.U32(), record.U32(), (long)record.U64());
            var activityId = new Guid(record.Bytes(GuidBytes));
            record.Skip(GuidBytes); // related activity id
            uint payloadBytes = record.U32();
            long payloadOffset = fileOffset + content.Length - block.Remaining - record.Remaining;
            ReadOnlySpan<byte> payload = record.Bytes(payloadBytes);
            ReadOnlySpan<byte> stack = record.Bytes(record.U32());
            // More than padding would be events that a damaged size has swallowed.
            if (record.Remaining > 3)
            {
                throw DecodeException.Damaged("an event's size does not match its content");
            }
            if (metadataId == 0)
            {
                sink.Types.DefineFromPayload(payload);
                continue;
            }
            sink.Add(new TraceEvent
            {
                Type = sink.Types.Find(metadataId),
                Thread = sink.Processes.Thread(process, threadId),
                Ticks = ticks,
                ActivityId = activityId,
                Payload = payload,
                PayloadFileOffset = payloadOffset,
                InlineStack = stack,
            });
        }
    }
}
