using System.Diagnostics.Tracing;
using Dotflame.Decoder.Capture;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Stacks;

/// <summary>Takes each thread's last stack from a short recording. The sampler knows nothing of locks or awaits.</summary>
internal static class SampledStacks
{
    private const int BufferMb = 64;
    private const byte ManagedSample = 2;
    private static readonly TimeSpan Duration = TimeSpan.FromMilliseconds(200);

    public static async Task<StackReport> TakeAsync(int pid)
    {
        DiagnosticPorts.Require(pid);
        string trace = Path.GetTempFileName();
        try
        {
            EventPipeProvider sampler = new("Microsoft-DotNETCore-SampleProfiler", EventLevel.Informational);
            using (EventPipeSession session = await Sessions.StartAsync(new DiagnosticsClient(pid), [sampler], BufferMb, Sessions.FullRundown))
            {
                await Sessions.CopyAsync(session, trace, Task.Delay(Duration));
            }
            Profile profile = SnapshotDecoder.Decode(trace, _ => { });
            return new StackReport(LastStacks(profile), []) { Runtime = profile.Description.Runtime };
        }
        finally
        {
            File.Delete(trace);
        }
    }

    private static List<ThreadStack> LastStacks(Profile profile)
    {
        MetricRows rows = profile.Time;
        return [.. Enumerable.Range(0, rows.Length).GroupBy(row => rows.Thread[row], (_, ofThread) => ofThread.Last()).Select(row => new ThreadStack(
            long.Parse(profile.Threads[rows.Thread[row]].Id), profile.Threads[rows.Thread[row]].Name, [.. Frames(profile, rows.Node[row])], rows.SampleType[row] == ManagedSample))];
    }

    private static IEnumerable<string> Frames(Profile profile, int leaf)
    {
        for (int node = leaf; node > 0; node = profile.Tree.Parent(node))
        {
            Function function = profile.Functions.All[profile.Tree.Frame(node)];
            yield return function.Module.Length > 0 ? $"{function.Module}!{function.Name}{function.Signature}" : function.Name + function.Signature;
        }
    }
}
