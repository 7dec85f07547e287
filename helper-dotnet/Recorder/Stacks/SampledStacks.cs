using System.Diagnostics.Tracing;
using Dotflame.Decoder.Capture;
using Dotflame.Decoder.Capture.Clocks;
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
        DiagnosticsClient client = DiagnosticPorts.ClientOf(pid);
        string trace = Path.GetTempFileName();
        try
        {
            EventPipeProvider sampler = new("Microsoft-DotNETCore-SampleProfiler", EventLevel.Informational);
            Task<HashSet<long>> busy;
            using (EventPipeSession session = await Sessions.StartAsync(client, [sampler], MemoryRoom.FitBuffer(pid, BufferMb), Sessions.FullRundown))
            {
                await Sessions.CopyAsync(session, trace, busy = FindBusyThreadsAsync(pid));
            }
            Profile profile = SnapshotDecoder.Decode(trace, _ => { });
            return new StackReport(LastStacks(profile, await busy), [], []) { Runtime = profile.Description.Runtime };
        }
        finally
        {
            File.Delete(trace);
        }
    }

    /// <summary>.NET 9 and early .NET 10 mark every sample as outside managed code, so the system's clocks must tell who runs: a thread that had or wanted a processor for half of the time.</summary>
    private static async Task<HashSet<long>> FindBusyThreadsAsync(int pid)
    {
        using SystemClocks clocks = SystemClocks.Open(pid);
        ILookup<ulong, long> before = clocks.ReadThreads().ToLookup(thread => thread.Id, BusyNs);
        await Task.Delay(Duration);
        return [.. clocks.ReadThreads().Where(thread => BusyNs(thread) - before[thread.Id].FirstOrDefault() > Duration.TotalNanoseconds / 2).Select(thread => (long)thread.Id)];
    }

    private static long BusyNs(ThreadTimes thread) => thread.ProcessorNs + (thread.RunQueueNs ?? 0);

    private static List<ThreadStack> LastStacks(Profile profile, HashSet<long> busy)
    {
        MetricRows rows = profile.Time;
        return [.. Enumerable.Range(0, rows.Length).GroupBy(row => rows.Thread[row], (_, ofThread) => ofThread.Last()).Select(row => new ThreadStack(
            long.Parse(profile.Threads[rows.Thread[row]].Id), profile.Threads[rows.Thread[row]].Name,
            rows.SampleType[row] == ManagedSample || busy.Contains(long.Parse(profile.Threads[rows.Thread[row]].Id)))
        { Frames = [.. Frames(profile, rows.Node[row])] })];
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
