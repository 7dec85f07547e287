using System.Diagnostics;
using Dotflame.Decoder.Capture;

namespace Dotflame.Decoder.Tests;

public sealed class RoomTests : IDisposable
{
    private const long Mb = Room.Megabyte;
    private readonly TempFolder temp = new();

    public void Dispose() => temp.Dispose();

    private void Put(string path, object text)
    {
        Directory.CreateDirectory(Path.GetDirectoryName(temp.PathOf(path))!);
        File.WriteAllText(temp.PathOf(path), $"{text}\n");
    }

    private void Mount(string root, string type) => Put("self/mountinfo", $"42 36 0:33 {root} {temp.PathOf("groups").Replace(@"\", @"\134").Replace(" ", @"\040")} rw - {type}");

    private string? Words() => MemoryRoom.Read(temp.Root, 7)?.ToString();

    [Fact]
    public void Version2TakesTheLeastRoomOfAnyLevelAndCountsCleanFilesAsRoom()
    {
        Mount("/", "cgroup2 cgroup2 rw");
        Put("7/cgroup", "0::/pod/app");
        Put("groups/pod/app/memory.max", 500 * Mb);
        Put("groups/pod/app/memory.high", "max");
        Put("groups/pod/app/memory.current", 200 * Mb);
        Put("groups/pod/memory.max", 1000 * Mb);
        Put("groups/pod/memory.current", 990 * Mb);
        Put("groups/pod/memory.stat", $"file {400 * Mb}\nshmem {300 * Mb}\nfile_dirty {10 * Mb}\ninactive_file {60 * Mb}\nactive_file {40 * Mb}");
        Assert.Equal("there is room for 100 MB in the control group, which uses 900 MB of its limit of 1,000 MB", Words());
        Put("groups/pod/app/memory.high", 150 * Mb);
        Assert.Equal("there is room for 0 MB in the control group, which uses 200 MB of its limit of 150 MB", Words());
    }

    [Fact]
    public void Version1KnowsTheLimitAboveAContainer()
    {
        Mount("/docker/a", "cgroup cgroup rw,memory");
        Put("7/cgroup", "4:memory:/docker/a\n0::/");
        Put("groups/memory.limit_in_bytes", 9223372036854771712);
        Put("groups/memory.usage_in_bytes", 250 * Mb);
        Assert.Null(Words());
        Put("groups/memory.stat", $"inactive_file {1 * Mb}\nhierarchical_memory_limit {300 * Mb}\ntotal_inactive_file {20 * Mb}");
        Assert.Equal("there is room for 70 MB in the control group, which uses 230 MB of its limit of 300 MB", Words());
    }

    [Fact]
    public void TheProcessAndTheMachineHaveLimitsToo()
    {
        Put("meminfo", "MemTotal:        1024000 kB\nMemFree:            1024 kB\nMemAvailable:     512000 kB\nCommitLimit:      102400 kB\nCommitted_AS:      92160 kB");
        Put("7/status", "VmSize:\t  204800 kB\nVmData:\t  102400 kB");
        Put("7/limits", "Max data size             unlimited            unlimited            bytes");
        Assert.Equal("there is room for 500 MB on the machine, which uses 500 MB of its limit of 1,000 MB", Words());
        Put("7/limits", $"Max data size             {400 * Mb}            unlimited            bytes");
        Assert.StartsWith("there is room for 300 MB in the process's data segment", Words());
        Put("7/limits", $"Max address space         {400 * Mb}            unlimited            bytes");
        Assert.StartsWith("there is room for 200 MB in the process's address space", Words());
        Put("sys/vm/overcommit_memory", 2);
        Assert.StartsWith("there is room for 10 MB in the machine's committed memory", Words());
    }

    [Theory]
    [InlineData("DOTNET_GCTotalPhysicalMemory", 300 * Mb)]
    [InlineData("DOTNET_GCHeapHardLimit", null)]
    public async Task ARuntimeTellsTheLimitAroundItButNotThatOfItsHeap(string setting, long? limit)
    {
        // The runtime takes the first as it does a container's limit.
        using Process program = Dotnet.Start([Dotnet.Built("Workload.dll"), "deadlock", "--seconds", "600"], new() { [setting] = $"{300 * Mb:X}" });
        try
        {
            await program.StandardOutput.ReadLineAsync();
            Assert.Equal(limit, await ContainerLimit.ReadAsync(program.Id));
        }
        finally
        {
            program.Kill();
        }
    }

    [Fact]
    public void OurOwnRuntimeTellsWhatIsInUse()
    {
        Room room = MemoryRoom.AsOurRuntimeSeesIt()!;
        Assert.InRange(room.Bytes, 0, GC.GetGCMemoryInfo().HighMemoryLoadThresholdBytes - 1);
    }

    [Fact]
    public void ABufferTakesHalfOfTheRoomAtMost()
    {
        Assert.Equal([1, 50, 256], new long[] { 0, 101, 9000 }.Select(megabytes => new Room(megabytes * Mb, "").FitBuffer(256)));
        Assert.Equal(int.MaxValue, MemoryRoom.FitBuffer(0, int.MaxValue));
    }
}
