using System.Text.Json.Nodes;

namespace Dotflame.Decoder.Tests;

/// <summary>Records the Workload and holds the decoder to what the real dotnet-trace makes of the same file.</summary>
public sealed class RecordedTraceTests
{
    [Fact]
    public void EveryStackWeighsWhatDotnetTraceSays()
    {
        using var temp = new TempFolder();
        // The sampler alone: dotnet-trace would count allocation and task events as samples too.
        string trace = Recording.Of(temp, Recording.Sampler, "service", "--seconds", "1.5");
        Finished conversion = Dotnet.Run(["tool", "run", "dotnet-trace", "convert", trace, "--format", "Speedscope"]);
        Assert.True(conversion.ExitCode == 0, $"dotnet-trace failed; run `dotnet tool restore`. {conversion.Output}{conversion.Errors}");
        Dictionary<string, double> expected = ReadSpeedscope(temp.PathOf("workload.speedscope.json"));

        var decoded = Decoded.From(trace);
        // The time in which a thread had no stack is a row of its own here. dotnet-trace adds it to the sample before.
        const int Absent = 3;
        var latestTypes = new Dictionary<int, int?>();
        var actual = decoded.Rows.ToLookup(row => Key(
        [
            $"Thread ({decoded.Thread(row.Thread, "id")})",
            .. row.Stack.Select(frame => frame.Kind == 2 ? "?!?" : frame.ToString()),
            (row.SampleType == Absent ? latestTypes[row.Thread] : latestTypes[row.Thread] = row.SampleType) == 2 ? "CPU_TIME" : "UNMANAGED_CODE_TIME",
        ]), row => row.Ms);
        Assert.Equal("Workload.dll", decoded.Describe("program"));
        Assert.Contains(expected.Keys, stack => stack.Contains("workload!workload.scenarios.servicescenario.run(value class system.timespan)"));

        // dotnet-trace keeps weights as 32-bit floats, so its error grows with the trace's length.
        double toleranceMs = 0.02 + 2e-5 * double.Parse(decoded.Describe("durationMs")!);
        Assert.All(expected.Keys.Union(actual.Select(group => group.Key)),
            stack => Assert.Equal(expected.GetValueOrDefault(stack), actual[stack].Sum(), toleranceMs));
    }

    /// <summary>Some versions of dotnet-trace lower the case of module names.</summary>
    private static string Key(IEnumerable<string> frames) => string.Join(';', frames).Replace(".il!", "!").ToLowerInvariant();

    /// <summary>The time of each stack from its thread frame down to its sample type.</summary>
    private static Dictionary<string, double> ReadSpeedscope(string path)
    {
        JsonNode file = JsonNode.Parse(File.ReadAllBytes(path))!;
        string[] names = [.. file["shared"]!["frames"]!.AsArray().Select(frame => (string)frame!["name"]!)];
        var weights = new Dictionary<string, double>();
        foreach (JsonNode? profile in file["profiles"]!.AsArray())
        {
            var open = new List<string>();
            double previousMs = 0;
            foreach (JsonNode? step in profile!["events"]!.AsArray())
            {
                double atMs = (double)step!["at"]!;
                if (open is [.., "CPU_TIME" or "UNMANAGED_CODE_TIME"])
                {
                    int thread = open.FindIndex(name => name.StartsWith("Thread ("));
                    string key = Key([open[thread][..(open[thread].IndexOf(')') + 1)], .. open.Skip(thread + 1)]);
                    weights[key] = weights.GetValueOrDefault(key) + atMs - previousMs;
                }
                previousMs = atMs;
                if ((string?)step["type"] == "O")
                {
                    open.Add(names[(int)step["frame"]!]);
                }
                else
                {
                    open.RemoveAt(open.Count - 1);
                }
            }
        }
        return weights;
    }
}
