using System.ComponentModel;
using System.Diagnostics;
using System.Diagnostics.Tracing;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture;

/// <summary>
/// A killed process lists no methods, so a session that stops at once collects those that exist early on.
/// While the runtime lists compiled methods it holds a lock that every first call needs, for up to a second in a large
/// program. So those are asked for only in a small one, or on request. Precompiled methods are listed without that lock.
/// </summary>
internal sealed class EarlyRundown(DiagnosticsClient client, RecordRequest request)
{
    /// <summary>The rundown keywords End, NGen and Loader.</summary>
    private const long Precompiled = 0x128;
    private const long Compiled = 0x10;
    private const int MostCompiledMethods = 5000;

    /// <summary>About twice the working set of an empty program. It tells at once what the counter tells after a second.</summary>
    private const long SmallWorkingSetBytes = 64 << 20;
    private const int MostLooksForCounter = 4;
    private static readonly TimeSpan CounterWait = TimeSpan.FromSeconds(1.25);

    /// <summary>A program that has only just started has no methods to list.</summary>
    private static readonly TimeSpan WarmUp = TimeSpan.FromSeconds(2);

    /// <summary>Asked before any session starts, since sessions add to the working set.</summary>
    private readonly bool wasSmall = !request.IsLaunched && HasSmallWorkingSet(request);
    private bool isEnough;

    public string Path { get; } = request.Draft + ".rundown";

    /// <summary>Takes what is known to be harmless.</summary>
    public Task TakeFirstAsync() => IgnoringFailure(async () =>
    {
        // The trace's own method loads name all that a launched program compiles.
        if (request.IsLaunched && request.MethodLoadLevel is not null && await TryTakeAsync(Precompiled))
        {
            isEnough = true;
        }
        else if (request.WantsEarlyRundown || wasSmall || (request.IsLaunched && HasSmallWorkingSet(request)))
        {
            await TakeAllAsync();
        }
        else
        {
            await TryTakeAsync(Precompiled);
        }
    });

    /// <summary>Takes that anew, and the rest too if the runtime's counter shows that it is little.</summary>
    public Task TakeLaterAsync(Task first, CancellationToken ended) => IgnoringFailure(async () =>
    {
        await first;
        await Task.Delay(request.IsLaunched ? WarmUp : CounterWait, ended);
        // Attaching makes the program call methods for the first time, above all for the counters' first poll.
        if (!isEnough || wasSmall)
        {
            await TakeFirstAsync();
        }
        if (!isEnough && await CountCompiledMethodsAsync(ended) <= MostCompiledMethods && !ended.IsCancellationRequested)
        {
            await TakeAllAsync();
        }
    });

    private static async Task IgnoringFailure(Func<Task> work)
    {
        try
        {
            await work();
        }
        catch (Exception)
        {
            // The recording itself does not depend on this.
        }
    }

    private static bool HasSmallWorkingSet(RecordRequest request)
    {
        try
        {
            using Process? process = request.Port is null ? Process.GetProcessById(request.Pid) : null;
            return process?.WorkingSet64 < SmallWorkingSetBytes;
        }
        catch (Exception error) when (error is ArgumentException or InvalidOperationException or Win32Exception)
        {
            return false;
        }
    }

    /// <summary>Reads the recording so far. A session of its own would disturb the counters of every other listener.</summary>
    private async Task<double?> CountCompiledMethodsAsync(CancellationToken ended)
    {
        for (int look = 0; look < MostLooksForCounter && request.Providers.Any(provider => provider.Name == "System.Runtime"); look++)
        {
            Profile soFar = SnapshotDecoder.Decode(request.Draft, _ => ended.ThrowIfCancellationRequested());
            if (soFar.Runtime?.Counters.FirstOrDefault(series => series.Counter.Name == "methods-jitted-count") is { Points: [.., var latest] })
            {
                return latest.Value;
            }
            await Task.Delay(CounterWait, ended);
        }
        return null;
    }

    private async Task TakeAllAsync() => isEnough = await TryTakeAsync(Precompiled | Compiled) || await TryTakeAsync(Sessions.FullRundown);

    /// <summary>False if the runtime is too old for these keywords. A rundown that breaks off does not replace an earlier one.</summary>
    private async Task<bool> TryTakeAsync(long keywords)
    {
        string draft = Path + ".next";
        try
        {
            using EventPipeSession session = await Sessions.StartAsync(client, [new("Microsoft-DotNETCore-EventPipe", EventLevel.Critical)], bufferMb: 256, keywords);
            await Sessions.CopyAsync(session, draft, stop: Task.CompletedTask);
            if (TraceMender.HasEndMark(draft))
            {
                FileMoves.Move(draft, Path, overwrite: true);
            }
            return true;
        }
        catch (UnsupportedCommandException)
        {
            return false;
        }
        finally
        {
            File.Delete(draft);
        }
    }
}
