using System.IO.Compression;
using System.Text.Json.Nodes;

namespace Dotflame.Decoder.Tests;

public sealed class CorpusTests
{
    private const double ToleranceMs = 0.001;

    private sealed record Sums(double OwnMs, double TotalMs, double RepeatedTotalMs, long OwnCount, long RepeatedCount);

    [SkippableTheory]
    [InlineData("sampling-2024/before.dtp")]
    [InlineData("sampling-2024/after.dtp")]
    [InlineData("sampling-2025/nbody.dtp")]
    [InlineData("sampling-2025/nbody-other-build.dtp")]
    [InlineData("sampling-2025/nbody-parallel.dtp")]
    [InlineData("tracing-2021/parser.dtp")]
    [InlineData("tracing-2021/issue254.dtp")]
    public void DotTraceSnapshotsGiveTheExpectedValues(string file)
    {
        JsonNode expected = Expected(Path.GetFileName(file) + ".json");
        var decoded = Decoded.From(Folders.Corpus("dtp/" + file));
        Assert.Equal((string?)expected["kind"], decoded.Describe("payloadType"));
        Assert.Equal((double)expected["totalMs"]!, decoded.TotalMs, ToleranceMs);
        Assert.Empty(decoded.Warnings);
        Assert.Equal(file.Contains("nbody") ? "12" : "8", decoded.Describe("coreCount"));
        Assert.Equal(expected["threads"]!.AsArray().Count, decoded.Json["threads"]!.AsArray().Count);
        foreach ((int index, JsonNode? thread) in expected["threads"]!.AsArray().Index())
        {
            Assert.Equal(thread!["id"]!.ToString(), decoded.Thread(index, "id"));
            Assert.Equal((string?)thread["name"], decoded.Thread(index, "name"));
            Assert.Equal((int)thread["nodes"]!, decoded.Rows.Count(row => row.Thread == index));
            Assert.Equal((double)thread["inclusiveMs"]!, decoded.Rows.Where(row => row.Thread == index).Sum(row => row.Ms), ToleranceMs);
        }

        // The expected files tell overloads apart by id, which the output lacks: each entry claims one matching function.
        Dictionary<Frame, Sums> unclaimed = SumByFunction(decoded);
        var sumsOfId = new Dictionary<string, Sums>();
        bool tracing = decoded.Describe("counts") == "calls";
        foreach (JsonNode? method in expected["methods"]!.AsArray())
        {
            string name = (string?)method!["name"] ?? $"[dotTrace frame {Convert.ToUInt32((string)method["id"]!, 16)}]";
            (Frame frame, Sums sums) = unclaimed.FirstOrDefault(entry =>
                entry.Key.Name == name && entry.Key.Module == ((string?)method["module"] ?? "")
                && Math.Abs(entry.Value.OwnMs - (double)method["exclusiveMs"]!) < 1e-5
                && Math.Abs(entry.Value.TotalMs - (double)method["inclusiveMs"]!) < 1e-5
                && (tracing ? entry.Value.OwnCount : entry.Value.RepeatedCount) == (long)method["count"]!);
            Assert.True(frame is not null && unclaimed.Remove(frame), $"Nothing matches {method}");
            sumsOfId[(string)method!["id"]!] = sums;
        }
        Assert.Empty(unclaimed);

        const double WindowsTicksPerMs = 10_000;
        foreach (JsonNode? value in expected["dotTraceValues"]?.AsArray() ?? [])
        {
            Sums sums = sumsOfId[(string)value!["id"]!];
            Assert.Equal((long)value["ownTicks"]!, Math.Round(sums.OwnMs * WindowsTicksPerMs));
            Assert.Equal((long)value["totalTicksCountingRecursion"]!, Math.Round(sums.RepeatedTotalMs * WindowsTicksPerMs));
        }
    }

    [SkippableTheory]
    [InlineData("cut-short.nettrace")]
    [InlineData("dotnet-5.0-SampleProfiler-webapp.golden.nettrace")]
    [InlineData("HelloWorld_GC_Threads_Exception.nettrace")]
    [InlineData("net6-profile-with-task.nettrace")]
    [InlineData("net6-sample.nettrace")]
    [InlineData("net10-activity.nettrace")]
    [InlineData("net10-alloc.nettrace")]
    [InlineData("net10-contention.nettrace")]
    [InlineData("net10-exceptions.nettrace")]
    [InlineData("net10-jit.nettrace")]
    [InlineData("net10-threadpool.nettrace")]
    [InlineData("net10-wait.nettrace")]
    [InlineData("HeartRateMonitor.10068.nettrace.zip")]
    [InlineData("eventpipe-dotnetcore3.0-win-x64-objver4.nettrace.zip")]
    [InlineData("eventpipe-dotnetcore5.0-win-x64-arraytypes.nettrace.zip")]
    [InlineData("eventpipe-dotnetcore6.0-win-x64-executioncheckpoints.nettrace.zip")]
    [InlineData("mixed_managed_external_samples.nettrace.zip")]
    [InlineData("only_managed_samples.nettrace.zip")]
    [InlineData("eventpipe-dotnetcore2.1-linux-x64-objver3.netperf.zip")]
    [InlineData("eventpipe-dotnetcore2.1-linux-x64-tracelogging.netperf.zip")]
    [InlineData("eventpipe-dotnetcore2.1-win-x86-objver3.netperf.zip")]
    public void TracesGiveTheExpectedValues(string file)
    {
        JsonNode expected = Expected("traces.json")["nettrace/" + file]!;
        using var temp = new TempFolder();
        string path = Folders.Corpus("nettrace/" + file);
        if (file.EndsWith(".zip"))
        {
            using ZipArchive archive = ZipFile.OpenRead(path);
            archive.Entries.MaxBy(entry => entry.Length)!.ExtractToFile(path = temp.PathOf("unzipped.nettrace"));
        }

        var decoded = Decoded.From(path);
        Assert.Equal(file.Contains(".netperf") ? "netperf" : "nettrace", decoded.Describe("format"));
        Assert.Equal((long)expected["samples"]!, decoded.Rows.Sum(row => row.Count));
        Assert.Equal((long)expected["samples"]! == 0, decoded.Warnings.ContainsKey("no-samples"));
        Assert.Equal((bool)expected["complete"]!, !decoded.Warnings.ContainsKey("cut-short"));
        Assert.StartsWith($"{(long)expected["lostEvents"]!:N0} ", decoded.Warnings.GetValueOrDefault("events-lost", "0 "));
        Assert.DoesNotContain("events-repaired", decoded.Warnings.Keys);
        Assert.DoesNotContain("native-aot", decoded.Warnings.Keys);
        Assert.Equal((double?)expected["totalMs"] ?? 0, decoded.TotalMs, ToleranceMs);
        Assert.Equal((int?)expected["threadsWithTime"] ?? 0, decoded.Rows.Where(row => row.Ms > 0).DistinctBy(row => row.Thread).Count());
        AssertEventCounts(expected["events"]!, decoded);

        var ownMs = decoded.Rows.Where(row => row.Stack is [.., { Kind: 0 }]).ToLookup(row => row.Stack[^1].Name, row => row.Ms);
        double[] ranked = [.. ownMs.Select(times => times.Sum()).OrderDescending()];
        foreach ((int rank, JsonNode? top) in (expected["topExclusive"]?.AsArray() ?? []).Index())
        {
            Assert.Equal((double)top!["ms"]!, ownMs[(string)top["name"]!].Sum(), ToleranceMs);
            Assert.Equal((double)top["ms"]!, ranked[rank], ToleranceMs);
        }
    }

    [SkippableFact]
    public void ABenchmarkHasItsMeasuredIterations()
    {
        var decoded = Decoded.From(Folders.Corpus("nettrace/net10-activity.nettrace"));
        double[] edges = [.. decoded.Json["measuredMs"]!.AsArray().SelectMany(pair => pair!.AsArray().Take(2).Select(edge => (double)edge!))];
        Assert.NotEmpty(edges);
        Assert.Equal(edges.Distinct().Order(), edges);
    }

    private static void AssertEventCounts(JsonNode expected, Decoded decoded)
    {
        (string Name, int Count)[] counts =
        [
            ("gc", decoded.Runtime("gcs").Length), ("jit", decoded.Runtime("jit").Length), ("tpadjust", decoded.Runtime("threadPool").Length),
            ("alloctick", decoded.Events("allocations").Length), ("contention", decoded.Events("contention").Length),
            ("exc", decoded.Events("exceptions").Length + decoded.Events("rethrows").Length), ("wait", decoded.Events("wait").Length),
        ];
        Assert.Equal(counts.Select(count => (count.Name, (int?)expected[count.Name] ?? 0)), counts);
    }

    private static JsonNode Expected(string name) => JsonNode.Parse(File.ReadAllBytes(Folders.Corpus("expected/" + name)))!;

    /// <summary>"Repeated" sums count a row once for each time that the function is on its stack.</summary>
    private static Dictionary<Frame, Sums> SumByFunction(Decoded decoded)
    {
        var sums = new Dictionary<Frame, Sums>();
        foreach (Row row in decoded.Rows)
        {
            foreach ((Frame frame, int times) in row.Stack.CountBy(frame => frame))
            {
                Sums sum = sums.GetValueOrDefault(frame) ?? new Sums(0, 0, 0, 0, 0);
                int own = frame == row.Stack[^1] ? 1 : 0;
                sums[frame] = new Sums(sum.OwnMs + own * row.Ms, sum.TotalMs + row.Ms, sum.RepeatedTotalMs + times * row.Ms,
                    sum.OwnCount + own * row.Count, sum.RepeatedCount + times * row.Count);
            }
        }
        return sums;
    }
}
