namespace Dotflame.Fixtures;

internal static class Program
{
    private const string Usage = """
        Writes dotTrace snapshots for tests and benchmarks.
          dotflame-fixtures dtp OUT --from STACKS.txt [--tracing] [--family] [--debug-build]
          dotflame-fixtures dtp OUT --nodes N [--seed S] [--tracing] [--family] [--debug-build]
          dotflame-fixtures count TRACE.nettrace
        A line of STACKS.txt: thread;Module!Ns.Type.Method(int32,class System.String);[Native code] ownMs [calls]
        """;

    private static int Main(string[] args)
    {
        try
        {
            if (args is ["count", string trace])
            {
                CountEvents(trace);
            }
            else
            {
                Write(args);
            }
            return 0;
        }
        catch (Exception error) when (error is FormatException or OverflowException or IOException)
        {
            Console.Error.WriteLine($"{error.Message}\n{Usage}");
            return 2;
        }
    }

    /// <summary>The least that a tool which is built on TraceEvent has to do.</summary>
    private static void CountEvents(string trace)
    {
        long count = 0;
        using var source = new Microsoft.Diagnostics.Tracing.EventPipeEventSource(trace);
        source.Dynamic.All += _ => count++;
        source.Clr.All += _ => count++;
        source.Process();
        Console.WriteLine(count);
    }

    private static void Write(string[] args)
    {
        if (args is not ["dtp", string output, .. var rest])
        {
            throw new FormatException("Expected a command and an output file.");
        }
        var values = new Dictionary<string, string>();
        for (int i = 0; i < rest.Length; i++)
        {
            string option = rest[i];
            values[option] = option switch
            {
                "--tracing" or "--family" or "--debug-build" => "",
                "--from" or "--nodes" or "--seed" when i + 1 < rest.Length => rest[++i],
                _ => throw new FormatException($"Unknown or incomplete option {option}."),
            };
        }
        if (values.ContainsKey("--from") == values.ContainsKey("--nodes"))
        {
            throw new FormatException("Give either --from or --nodes.");
        }

        Snapshot snapshot = values.TryGetValue("--from", out string? stacks)
            ? StacksText.Parse(File.ReadAllText(stacks))
            : RandomSnapshot.Generate(int.Parse(values["--nodes"]), int.Parse(values.GetValueOrDefault("--seed", "1")));
        var options = new DtpOptions { Tracing = values.ContainsKey("--tracing"), DebugBuild = values.ContainsKey("--debug-build") };
        Directory.CreateDirectory(Path.GetDirectoryName(Path.GetFullPath(output))!);
        ContainerWriter.Write(output, DtpWriter.Sections(snapshot, options), family: values.ContainsKey("--family"));
    }
}
