using System.IO.Compression;
using System.Runtime.InteropServices;
using System.Text.Json;
using Dotflame.Decoder.Protocol;

namespace Dotflame.Decoder.Heap;

/// <summary>What version 2 of our .gcdump adds. It lies between the last object and the table of labels, where no other reader looks.</summary>
internal static class GcDumpDetails
{
    private const int Version = 2;
    private const int MostJsonBytes = 1 << 28;

    private static ReadOnlySpan<byte> Magic => "dotflame"u8;

    public static DecodeException Damaged => DecodeException.Damaged("the names of its fields cannot be read");

    public static void Write(BinaryWriter writer, HeapGraph graph)
    {
        if (graph.Details is null)
        {
            return;
        }
        byte[] json = JsonSerializer.SerializeToUtf8Bytes(graph.Details, ModelJson.Default.HeapDetails);
        writer.Write(Magic);
        writer.Write(Version);
        writer.Write(json.Length);
        using var packed = new GZipStream(writer.BaseStream, CompressionLevel.Fastest, leaveOpen: true);
        packed.Write(json);
        packed.Write(MemoryMarshal.AsBytes(graph.FieldOf.AsSpan(0, graph.FirstReference[^1])));
    }

    /// <summary>It also says how many references have a field, so that it can run before they are counted.</summary>
    public static (HeapDetails?, ushort[]? FieldOf, int References) Read(InputFile file, long offset, int mostReferences)
    {
        if (file.Length - offset < 32 || !Magic.SequenceEqual(file.Read(offset, Magic.Length)))
        {
            return default;
        }
        var head = new ByteReader(file.Read(offset + Magic.Length, 8));
        if (head.U32() is > Version and uint version)
        {
            throw new DecodeException($"This heap snapshot is in version {version} of dotflame's format: update dotflame to open it.");
        }
        uint jsonBytes = head.U32();
        Limits.Check(jsonBytes, MostJsonBytes, "bytes of names");
        (byte[] json, ushort[] fieldOf) = (new byte[jsonBytes], LargeArrays.Zeroed<ushort>(mostReferences));
        try
        {
            using var packed = new GZipStream(new FileStream(file.FullPath, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete) { Position = offset + Magic.Length + 8 }, CompressionMode.Decompress);
            packed.ReadExactly(json);
            int references = packed.ReadAtLeast(MemoryMarshal.AsBytes(fieldOf.AsSpan()), 2 * mostReferences, throwOnEndOfStream: false) / 2;
            // Reading the end checks the sum.
            HeapDetails? details = packed.ReadByte() < 0 ? JsonSerializer.Deserialize(json, ModelJson.Default.HeapDetails) : null;
            return details is not null && !fieldOf.AsSpan(0, references).ContainsAnyExceptInRange((ushort)0, (ushort)details.Fields.Count) ? (details, fieldOf, references) : throw new InvalidDataException();
        }
        catch (Exception error) when (error is InvalidDataException or EndOfStreamException or JsonException)
        {
            throw Damaged;
        }
    }
}
