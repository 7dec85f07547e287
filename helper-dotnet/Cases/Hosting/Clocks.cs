using System.Diagnostics;
using System.Text.Json.Nodes;

namespace Cases.Hosting;

/// <summary>The processor time of the process and, on Linux, of each living thread by its OS id.</summary>
internal sealed record Clocks(long Timestamp, TimeSpan Processor, Clocks.ThreadClock[] ThreadClocks)
{
    public static TimeSpan ProcessorTime => AppDomain.CurrentDomain.MonitoringTotalProcessorTime;

    /// <summary>The present moment, with no processor time used.</summary>
    public static Clocks Unused() => new(Stopwatch.GetTimestamp(), TimeSpan.Zero, []);

    public static Clocks Read()
    {
        string[] tasks = OperatingSystem.IsLinux() ? Directory.GetDirectories("/proc/self/task") : [];
        ThreadClock[] threads = [.. tasks.Select(ReadThread).OfType<ThreadClock>()];
        return new Clocks(Stopwatch.GetTimestamp(), ProcessorTime, threads);
    }

    public JsonObject Since(Clocks start) => new()
    {
        ["elapsedMs"] = Stopwatch.GetElapsedTime(start.Timestamp, Timestamp).TotalMilliseconds,
        ["processId"] = Environment.ProcessId,
        ["cpuMs"] = (Processor - start.Processor).TotalMilliseconds,
        ["threads"] = new JsonArray([.. ThreadClocks.Select(thread => thread.Since(Array.Find(start.ThreadClocks, earlier => earlier.Id == thread.Id)))]),
    };

    private static ThreadClock? ReadThread(string folder)
    {
        try
        {
            string[] nanoseconds = File.ReadAllText($"{folder}/schedstat").Split(' ');
            string name = File.ReadAllText($"{folder}/comm").TrimEnd();
            return new ThreadClock(int.Parse(Path.GetFileName(folder)), name, long.Parse(nanoseconds[0]), long.Parse(nanoseconds[1]));
        }
        catch (IOException)
        {
            // The thread ended meanwhile.
            return null;
        }
    }

    internal sealed record ThreadClock(int Id, string Name, long OnCoreNs, long WaitingForCoreNs)
    {
        public JsonObject Since(ThreadClock? start) => new()
        {
            ["id"] = Id,
            ["name"] = Name,
            ["cpuMs"] = (OnCoreNs - (start?.OnCoreNs ?? 0)) / 1e6,
            ["waitingForCoreMs"] = (WaitingForCoreNs - (start?.WaitingForCoreNs ?? 0)) / 1e6,
        };
    }
}
