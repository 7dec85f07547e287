using System.IO.Compression;

namespace Dotflame.Decoder.Tests.Support;

internal static class Recording
{
    public const string Sampler = "Microsoft-DotNETCore-SampleProfiler:0:4";

    /// <summary>Unpacks a recording of the Workload. What a live one shows depends on how busy the machine is.</summary>
    public static string Committed(TempFolder temp, string name)
    {
        string packed = Path.Combine(Folders.Helper, "..", "server", "testing", "recordings", name + ".nettrace.gz");
        using var source = new GZipStream(File.OpenRead(packed), CompressionMode.Decompress);
        using FileStream trace = File.Create(temp.PathOf(name + ".nettrace"));
        source.CopyTo(trace);
        return trace.Name;
    }

    /// <summary>Runs the Workload with these providers, and returns the trace's path.</summary>
    public static string Of(TempFolder temp, string providers, params string[] arguments)
    {
        string trace = temp.PathOf("workload.nettrace");
        Finished run = Dotnet.Run([Dotnet.Built("Workload.dll"), .. arguments], new()
        {
            ["DOTNET_EnableEventPipe"] = "1",
            ["DOTNET_EventPipeOutputPath"] = trace,
            ["DOTNET_EventPipeConfig"] = providers,
        });
        Assert.True(run.ExitCode == 0, run.Errors);
        return trace;
    }
}
