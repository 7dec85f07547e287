using System.Diagnostics.Tracing;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture;

/// <summary>
/// Makes the method loads of an informational session carry names, which is all that names them after a crash.
/// The runtime adds the names if any session is verbose, and writes such loads to every session that has the JIT keyword.
/// So a second session, verbose and without keywords, gets them into the recording without its allocation ticks.
/// </summary>
internal sealed class NamedLoads(EventPipeSession? session) : IAsyncDisposable
{
    private static readonly TimeSpan StopLimit = TimeSpan.FromSeconds(5);
    private readonly Task drained = session?.EventStream.CopyToAsync(Stream.Null) ?? Task.CompletedTask;

    public static async Task<NamedLoads> StartAsync(DiagnosticsClient client, RecordRequest request)
    {
        bool isNeeded = request.MethodLoadLevel == EventLevel.Informational;
        try
        {
            return new NamedLoads(isNeeded ? await Sessions.StartAsync(client, [new(RecordRequest.Runtime, EventLevel.Verbose, keywords: 0)], bufferMb: 1, Sessions.NoRundown) : null);
        }
        catch (ServerErrorException)
        {
            // The recording itself does not depend on this.
            return new NamedLoads(null);
        }
    }

    public async ValueTask DisposeAsync()
    {
        if (session is not null && !drained.IsCompleted)
        {
            _ = session.StopAsync(CancellationToken.None);
            await Task.WhenAny(drained, Task.Delay(StopLimit));
        }
        session?.Dispose();
    }
}
