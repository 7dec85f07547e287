using System.Diagnostics;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Tests;

public sealed class ClockTests : IDisposable
{
    private readonly TempFolder temp = new();

    public void Dispose() => temp.Dispose();

    private sealed class ScriptedClocks() : SystemClocks(1)
    {
        public List<ThreadTimes> Threads { get; set; } = [];
        public long ProcessNs { get; set; }

        public override List<ThreadTimes> ReadThreads() => Threads;

        public override long? ReadProcessNs() => ProcessNs;

        public override string? ReadName(ulong threadId) => null;
    }

    private void Put(string path, string text)
    {
        Directory.CreateDirectory(Path.GetDirectoryName(temp.PathOf(path))!);
        File.WriteAllText(temp.PathOf(path), text);
    }

    private string Mount(string root, string type) => $"42 36 0:33 {root} {temp.Root.Replace(@"\", @"\134").Replace(" ", @"\040")} rw,relatime shared:9 - {type}\n";

    [Fact]
    public void AProcessNeverHasLessThanItsThreadsAndDoesNotDrift()
    {
        var system = new ScriptedClocks();
        var reader = new ClockReader(system);
        long[] Read(long processNs, params ThreadTimes[] threads)
        {
            (system.ProcessNs, system.Threads) = (processNs, [.. threads]);
            return [.. reader.Read()!.Select(each => BitConverter.ToInt64(each.Payload, each.Type == RecorderEvent.ThreadClock ? 8 : 0))];
        }
        Assert.Equal([0], Read(1000, new ThreadTimes(7, 900, null)));
        Assert.Equal([50, 30, 20], Read(1010, new(7, 930, null), new(8, 20, null)));
        // The process's clock has caught up, and id 7 has gone to a new thread.
        Assert.Equal([15, 5], Read(1065, new(7, 5, null), new(8, 20, null)));
        // A thread that was overlooked does not bring its whole life.
        Assert.Equal([0], Read(1065, new ThreadTimes(9, long.MaxValue / 2, null)));
        system.Threads = [];
        Assert.Null(reader.Read());
    }

    [Fact]
    public void Version2TakesTheTightestQuotaAbove()
    {
        Put("pod/app/cpu.max", "max 100000\n");
        Put("pod/cpu.max", "50000 100000\n");
        Put("pod/cpu.stat", "usage_usec 9\nnr_throttled 2\nthrottled_usec 1500\n");
        Put("cpu.max", "400000 100000\n");
        ControlGroup group = ControlGroup.Find("0::/pod/app\n", Mount("/", "cgroup2 cgroup2 rw"))!;
        Assert.Equal((0.5, 1_500_000), (group.CpuLimit, group.ReadThrottledNs()));
    }

    [Fact]
    public void Version1IsFoundBelowTheRootOfAContainersMount()
    {
        Put("cpu.cfs_quota_us", "150000\n");
        Put("cpu.cfs_period_us", "100000\n");
        Put("cpu.stat", "nr_throttled 2\nthrottled_time 1500\n");
        const string Memberships = "5:cpuset:/\n4:cpu,cpuacct:/docker/a\n0::/\n";
        string mounts = Mount("/docker/a", "cgroup cgroup rw,cpu,cpuacct");
        ControlGroup group = ControlGroup.Find(Memberships, mounts)!;
        Assert.Equal((1.5, 1500), (group.CpuLimit, group.ReadThrottledNs()));
        Assert.Null(ControlGroup.Find("4:cpu,cpuacct:/docker/ab\n", mounts));
        Put("cpu.cfs_quota_us", "-1\n");
        Assert.Null(ControlGroup.Find(Memberships, mounts));
    }

    [Fact]
    public void WithoutSchedstatThreadsAreReadFromStatUnderTheirInnermostId()
    {
        Put("status", "Name:\tapp\nNSpid:\t500\t1\n");
        Put("task/503/status", "Name:\tapp\nNSpid:\t503\t4\n");
        Put("task/503/stat", "503 (a) b (c) S 1 1 1 0 -1 4194304 90 0 0 0 12 3 700 800 20 0\n");
        using var clocks = new LinuxClocks(500, temp.Root);
        Assert.Equal(1, clocks.OwnPid);
        Assert.Equal([new ThreadTimes(4, 150_000_000, null)], clocks.ReadThreads());
    }

    [Fact]
    public void ATraceWithAnotherCounterIsTiedOnByItsTimeOfDay()
    {
        long now = Stopwatch.GetTimestamp();
        long requestedAt = now - 3600 * Stopwatch.Frequency;
        Assert.Equal(now, TraceClock.Of(new TraceHeader("nettrace", null, now, Stopwatch.Frequency, 8), requestedAt).TicksAt(now));
        const long Far = 1L << 40;
        var other = new TraceHeader("nettrace", DateTime.UtcNow.AddSeconds(-600), Far, 1, 8);
        Assert.InRange(TraceClock.Of(other, requestedAt).TicksAt(now), Far + 590, Far + 610);
    }
}
