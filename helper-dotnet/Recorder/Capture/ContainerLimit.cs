using System.Diagnostics.Tracing;
using Dotflame.Decoder.Capture.Slicing;
using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.NetTrace.Containers;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture;

/// <summary>
/// Asks a runtime for the memory limit that it found at its start. Windows tells a job's limit only to the job's own processes, and
/// the helper is in a job of Node's.
/// </summary>
internal static class ContainerLimit
{
    private const long GcKeyword = 0x1;
    private const uint SettingsEventId = 10, IsConfigured = 0x8;
    private const int FlagsOffset = 44;
    private static readonly TimeSpan Patience = TimeSpan.FromSeconds(2);

    /// <summary>Null without a limit, where the program has set its heap's limit itself, and before .NET 9, which would also list all its methods.</summary>
    public static async Task<long?> ReadAsync(int pid)
    {
        try
        {
            using EventPipeSession session = await Sessions.StartAsync(DiagnosticPorts.ClientOf(pid), [new("Microsoft-DotNETCore-EventPipe", EventLevel.Critical)], bufferMb: 1, GcKeyword, Patience);
            (uint? settingsId, long? limit) = (null, null);
            void Take(ReadOnlySpan<byte> name, ReadOnlySpan<byte> content)
            {
                bool isMetadata = name.SequenceEqual("MetadataBlock"u8);
                for (var cursor = isMetadata || name.SequenceEqual("EventBlock"u8) ? new EventCursor(content, 0, isVersion6: false) : default; cursor.MoveNext();)
                {
                    var reader = new ByteReader(cursor.Event.Payload);
                    if (isMetadata && (reader.U32(), reader.TerminatedUtf16(), reader.U32()) is (uint id, EventTypes.Rundown, SettingsEventId))
                    {
                        settingsId = id;
                    }
                    // Unless told otherwise, the GC gives its heap three quarters of the limit.
                    else if (cursor.MetadataId == settingsId && (long)reader.U64() is > 0 and long heapBytes && (BitConverter.ToUInt32(cursor.Event.Payload[FlagsOffset..]) & IsConfigured) == 0)
                    {
                        limit = heapBytes / 3 * 4;
                    }
                }
            }
            // A runtime that waits at its start sends no header, and would crash on being resumed if this session were stopped.
            await StreamedTrace.ReadSideSessionAsync(session.EventStream, Take, header => _ = Sessions.StopAsync(session)).WaitAsync(Patience);
            return limit;
        }
        catch (Exception error) when (SliceSession.IsRefusal(error) || error is TimeoutException or UnauthorizedAccessException)
        {
            return null;
        }
    }
}
