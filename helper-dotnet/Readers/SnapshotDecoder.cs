using Dotflame.Decoder.Dtp;
using Dotflame.Decoder.Dumps;
using Dotflame.Decoder.Etw;
using Dotflame.Decoder.Heap;
using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.NetTrace.Containers;

namespace Dotflame.Decoder;

/// <summary>Tells a snapshot's format from its first bytes and runs that format's reader.</summary>
internal static class SnapshotDecoder
{
    public static Profile Decode(string path, Action<double> progress, bool listsEvents = false, long mostTraceBytes = long.MaxValue)
    {
        using var file = InputFile.Open(path);
        ReadOnlySpan<byte> head = file.Read(0, Math.Min(file.Length, 80));
        if (DtpContainer.Recognises(head))
        {
            return DtpReader.Read(file, progress);
        }
        if (GcDumpReader.Recognises(head))
        {
            return GcDumpReader.Read(file, progress);
        }
        if (TraceContainer.Recognises(head))
        {
            return NetTraceReader.Read(file, progress, listsEvents ? Limits.PayloadTextBytes : null, mostTraceBytes);
        }
        if (DumpFormat.Recognises(head))
        {
            return DumpReader.Read(file, progress);
        }
        if (EtwReader.Recognises(head))
        {
            return EtwReader.Read(file, progress);
        }
        if (head.StartsWith("MFDTEM"u8))
        {
            throw new DecodeException("This is a dotTrace Timeline snapshot, which cannot be read; open the XML that dotTrace's Reporter makes of it, or profile again in Sampling or Tracing mode.");
        }
        throw new DecodeException(head.IsEmpty
            ? $"{file.Name} is empty; wait until the recording has finished, or copy it again."
            : $"{file.Name} is neither a dotTrace snapshot nor a .nettrace file; choose a .dtp or .nettrace file.");
    }
}
