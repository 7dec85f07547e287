using System.Numerics;
using Dotflame.Decoder.NetTrace.Containers;

namespace Dotflame.Decoder.Capture;

/// <summary>Applies the <see cref="Redactor"/> to the blocks of a version 4 trace, on their way to the file.</summary>
internal sealed class BlockRedactor
{
    private const byte HasPayloadSize = 128;
    private readonly Redactor redactor = new();
    private readonly Dictionary<uint, Redactor.Rule> rules = [];
    private readonly BinaryWriter output = new(new MemoryStream());

    public void Define(ReadOnlySpan<byte> metadataBlock)
    {
        for (var cursor = new EventCursor(metadataBlock, 0, isVersion6: false); cursor.MoveNext();)
        {
            if (redactor.RuleFor(cursor.Event.Payload) is Redactor.Rule rule)
            {
                rules[new ByteReader(cursor.Event.Payload).U32()] = rule;
            }
        }
    }

    /// <summary>The result lasts until the next call. A header ends with its payload's size, unless that equals the one before.</summary>
    public ReadOnlySpan<byte> Redact(ReadOnlySpan<byte> block)
    {
        var head = new ByteReader(block);
        int start = head.U16();
        if ((head.U16() & 1) == 0)
        {
            throw DecodeException.Damaged("its headers are not compressed, as every runtime's are");
        }
        var bytes = (MemoryStream)output.BaseStream;
        bytes.SetLength(0);
        output.Write(block[..start]);
        int previousSize = 0;
        for (var cursor = new EventCursor(block, 0, isVersion6: false); cursor.MoveNext();)
        {
            ReadOnlySpan<byte> payload = cursor.Event.Payload;
            ReadOnlySpan<byte> header = block[start..(int)cursor.Event.PayloadFileOffset];
            start += header.Length + payload.Length;
            int sizeBytes = (header[0] & HasPayloadSize) == 0 ? 0 : BitOperations.Log2((uint)payload.Length) / 7 + 1;
            if (Redactor.Apply(rules.GetValueOrDefault(cursor.MetadataId), payload) is byte[] changed)
            {
                payload = changed;
            }
            output.Write((byte)(payload.Length == previousSize ? header[0] & ~HasPayloadSize : header[0] | HasPayloadSize));
            output.Write(header[1..^sizeBytes]);
            if (payload.Length != previousSize)
            {
                output.Write7BitEncodedInt(previousSize = payload.Length);
            }
            output.Write(payload);
        }
        return bytes.GetBuffer().AsSpan(0, (int)bytes.Length);
    }
}
