using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.NetTrace.Containers;

namespace Dotflame.Decoder.Capture;

/// <summary>Walks the whole blocks of a trace that a runtime has streamed, without interpreting their events.</summary>
internal sealed class TraceBlocks : SerializedContainer
{
    public delegate void Visitor(string blockName, ReadOnlySpan<byte> content, long fileOffset);

    private readonly Visitor visit;

    private TraceBlocks(InputFile file, Visitor visit) : base(file)
    {
        this.visit = visit;
        Header = ReadHeader("nettrace", magicOffset: "Nettrace".Length);
    }

    public override TraceHeader Header { get; }

    public static (long UsableBytes, bool IsWhole) Walk(string path, Visitor visit)
    {
        using InputFile file = InputFile.Open(path);
        var blocks = new TraceBlocks(file, visit);
        var unused = new EventSink(new Profile(blocks.Header.Format), blocks.Header);
        while (blocks.ReadBlock(unused))
        {
        }
        return (blocks.Position, blocks.ReachedEndMark);
    }

    protected override bool Knows(string blockName) => true;

    protected override void ReadContent(string blockName, ReadOnlySpan<byte> content, long fileOffset, EventSink sink) => visit(blockName, content, fileOffset);

    protected override void RequireVersion(uint version, uint minimumReaderVersion)
    {
    }
}
