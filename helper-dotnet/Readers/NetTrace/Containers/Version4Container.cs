namespace Dotflame.Decoder.NetTrace.Containers;

/// <summary>Versions 4 and 5: one process, with events, metadata, stacks and sequence points in blocks of their own.</summary>
internal sealed class Version4Container : SerializedContainer
{
    public Version4Container(InputFile file) : base(file) => Header = ReadHeader("nettrace", magicOffset: "Nettrace".Length);

    public override TraceHeader Header { get; }

    protected override bool Knows(string blockName) => blockName is "EventBlock" or "MetadataBlock" or "StackBlock" or "SPBlock";

    protected override void RequireVersion(uint version, uint minimumReaderVersion)
    {
        if (version < 4)
        {
            throw DecodeException.Damaged($"no .nettrace file has version {version}");
        }
        if (minimumReaderVersion > 5)
        {
            throw UnknownVersion(Math.Max(version, minimumReaderVersion));
        }
    }

    protected override void ReadContent(string blockName, ReadOnlySpan<byte> content, long fileOffset, EventSink sink)
    {
        switch (blockName)
        {
            case "EventBlock":
                ReadEvents(content, fileOffset, sink);
                break;
            case "MetadataBlock":
                for (var record = new EventCursor(content, fileOffset, isVersion6: false); record.MoveNext();)
                {
                    sink.Types.DefineFromPayload(record.Event.Payload);
                }
                break;
            case "StackBlock":
                sink.Stacks.AddBlock(content);
                break;
            case "SPBlock":
                sink.Lost.OnSequencePoint(new ByteReader(content));
                sink.Stacks.ExpireIds();
                break;
        }
    }

    private void ReadEvents(ReadOnlySpan<byte> block, long fileOffset, EventSink sink)
    {
        TraceProcess process = sink.Processes.Process(Header.ProcessId ?? 0);
        for (var cursor = new EventCursor(block, fileOffset, isVersion6: false); cursor.MoveNext();)
        {
            sink.Lost.OnEvent(cursor.CaptureThread, cursor.Sequence);
            cursor.Event.Type = sink.Types.Find(cursor.MetadataId);
            if (cursor.Event.Thread?.Id != cursor.Thread)
            {
                cursor.Event.Thread = sink.Processes.Thread(process, cursor.Thread);
            }
            if (cursor.Event.Type.Kind == EventKind.Sample && cursor.CaptureThread != cursor.Thread && cursor.CaptureThread != RecorderEvent.ClockThread)
            {
                sink.Clocks.SamplerThread = cursor.CaptureThread;
            }
            sink.Add(cursor.Event);
        }
    }
}
