using System.Buffers.Binary;
using Dotflame.Decoder.NetTrace.Containers;

namespace Dotflame.Decoder.Capture.Before;

/// <summary>Makes the runtime's sequence numbers begin at 1 for each thread, or every reader would count what left the ring as lost.</summary>
internal sealed class Renumbering
{
    private const byte HasMetadataId = 1, HasSequence = 2;
    private readonly Dictionary<ulong, uint> skipped = [];

    public byte[] OfSequencePoint(byte[] block)
    {
        const int FirstThreadOffset = 12, ThreadBytes = 12;
        for (int at = FirstThreadOffset; at + ThreadBytes <= block.Length; at += ThreadBytes)
        {
            (ulong thread, uint number) = (BitConverter.ToUInt64(block, at), BitConverter.ToUInt32(block, at + sizeof(ulong)));
            skipped.TryAdd(thread, number);
            BinaryPrimitives.WriteInt32LittleEndian(block.AsSpan(at + sizeof(ulong)), Math.Max(0, (int)(number - skipped[thread])));
        }
        return block;
    }

    /// <summary>A compressed header has a number only where the thread changes or events were lost, as the step from the one before.</summary>
    public byte[] OfEvents(byte[] block) => BlockWriter.BytesOf(output =>
    {
        int start = BitConverter.ToUInt16(block);
        output.Write(block.AsSpan(..start));
        uint previous = 0;
        for (var cursor = new EventCursor(block, 0, isVersion6: false); cursor.MoveNext();)
        {
            ReadOnlySpan<byte> whole = block.AsSpan(start..((int)cursor.Event.PayloadFileOffset + cursor.Event.Payload.Length));
            start += whole.Length;
            uint number = previous + 1;
            if ((whole[0] & HasSequence) != 0)
            {
                number = NumberOf(cursor.CaptureThread, cursor.Sequence);
                int stepOffset = 1 + ((whole[0] & HasMetadataId) != 0 ? VarIntBytes(whole[1..]) : 0);
                output.Write(whole[..stepOffset]);
                output.Write7BitEncodedInt((int)(number - previous - 1));
                whole = whole[(stepOffset + VarIntBytes(whole[stepOffset..]))..];
            }
            output.Write(whole);
            previous = number;
        }
    });

    private static int VarIntBytes(ReadOnlySpan<byte> bytes) => bytes.IndexOfAnyInRange((byte)0, (byte)127) + 1;

    private uint NumberOf(ulong thread, uint sequence)
    {
        // A restart at 1 is a new thread that was given an old thread's id.
        if (sequence == 1 || !skipped.ContainsKey(thread))
        {
            skipped[thread] = sequence - 1;
        }
        return sequence - skipped[thread];
    }
}
