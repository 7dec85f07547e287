namespace Dotflame.Decoder.Etw;

/// <summary>Keeps the payloads of the CLR's events, which cannot be read again from a compressed file.</summary>
internal sealed class PayloadStore : IByteSource
{
    private const int ChunkBytes = 1 << 20;
    private readonly List<byte[]> chunks = [];
    private int used = ChunkBytes;

    public long Add(ReadOnlySpan<byte> payload)
    {
        if (used + payload.Length >= ChunkBytes)
        {
            Limits.Check(chunks.Count + 1L, Limits.EtwPayloadMegabytes, "MB of the CLR's events");
            chunks.Add(new byte[ChunkBytes]);
            used = 0;
        }
        payload.CopyTo(chunks[^1].AsSpan(used));
        used += payload.Length;
        return (long)(chunks.Count - 1) * ChunkBytes + used - payload.Length;
    }

    public ReadOnlySpan<byte> At(long offset, int length) => chunks[(int)(offset / ChunkBytes)].AsSpan((int)(offset % ChunkBytes), length);

    public byte[] Read(long offset, long length) => At(offset, (int)length).ToArray();
}
