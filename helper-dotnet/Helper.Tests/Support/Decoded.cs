using System.Runtime.InteropServices;
using System.Text.Json.Nodes;
using Dotflame.Decoder.Protocol;

namespace Dotflame.Decoder.Tests.Support;

internal sealed record Frame(string Module, string Name, string Signature, int Kind)
{
    public override string ToString() => Kind == 0 ? $"{Module}!{Name}{Signature}" : Name;
}

/// <summary>A row of time with its stack, root first.</summary>
internal sealed record Row(int Thread, Frame[] Stack, double Ms, uint Count, double StartMs, byte SampleType)
{
    public string StackText => string.Join(';', Stack.AsEnumerable());
}

internal sealed record EventRow(int Thread, Frame[] Stack, double Weight, double StartMs)
{
    public string StackText => string.Join(';', Stack.AsEnumerable());
}

/// <summary>The decoder's two output files, read back as the server reads them. Loading checks the protocol's invariants.</summary>
internal sealed class Decoded
{
    private readonly byte[] binary;
    private readonly Frame[][] stacks;

    public Decoded(string folder)
    {
        Json = JsonNode.Parse(File.ReadAllBytes(Path.Combine(folder, "profile.json")))!;
        binary = File.ReadAllBytes(Path.Combine(folder, "profile.bin"));
        JsonNode table = Json["functions"]!;
        Frame[] frames = [.. table["name"]!.AsArray().Select((name, i) =>
            new Frame((string)table["module"]![i]!, (string)name!, (string)table["signature"]![i]!, (int)table["kind"]![i]!))];
        Assert.Equal(new Frame("", "<root>", "", 1), frames[0]);
        Assert.Distinct(frames);

        int[] parents = Column<int>("nodes.parent", "i32");
        int[] functions = Column<int>("nodes.function", "i32");
        Assert.Equal((-1, 0), (parents[0], functions[0]));
        Assert.Distinct(parents.Zip(functions));
        Assert.Equal(Enumerable.Range(0, frames.Length), functions.Distinct().Order());
        stacks = new Frame[parents.Length][];
        stacks[0] = [];
        var path = new Stack<int>([0]);
        for (int node = 1; node < parents.Length; node++)
        {
            while (path.Peek() != parents[node]) // Runs empty and throws unless the nodes are in pre-order.
            {
                path.Pop();
            }
            path.Push(node);
            stacks[node] = [.. stacks[parents[node]], frames[functions[node]]];
        }

        bool timed = Describe("format") is "nettrace" or "netperf" or "etl";
        Assert.Equal(timed, Json["columns"]!["time.startMs"] is not null);
        int[] nodes = Column<int>("time.node", "i32");
        int[] threads = Column<int>("time.thread", "i32");
        double[] weights = Column<double>("time.weight", "f64");
        uint[] counts = Column<uint>("time.count", "u32");
        double[] starts = timed ? Column<double>("time.startMs", "f64") : new double[nodes.Length];
        byte[] types = timed ? Column<byte>("time.sampleType", "u8") : new byte[nodes.Length];
        Assert.True(timed || nodes.Zip(threads).Distinct().Count() == nodes.Length, "A thread has two rows for one node.");
        Assert.DoesNotContain(weights, weight => !(weight >= 0));
        Rows = [.. nodes.Select((node, i) => new Row(threads[i], stacks[node], weights[i], counts[i], starts[i], types[i]))];
    }

    public JsonNode Json { get; }
    public Row[] Rows { get; }
    public double TotalMs => Rows.Sum(row => row.Ms);
    public Dictionary<string, string> Warnings => Json["warnings"]!.AsArray().ToDictionary(item => (string)item!["code"]!, item => (string)item!["message"]!);

    public static Decoded From(string snapshotPath)
    {
        using var output = new TempFolder();
        ProfileWriter.Write(SnapshotDecoder.Decode(snapshotPath, _ => { }), output.Root, _ => { });
        return new Decoded(output.Root);
    }

    public static string Refusal(string snapshotPath) => Assert.Throws<DecodeException>(() => From(snapshotPath)).Message;

    public string? Describe(string field) => Json["description"]![field]?.ToString();

    public string? Thread(int index, string field) => (string?)Json["threads"]![index]![field];

    public JsonNode[] Runtime(string list) => [.. Json["runtime"]![list]!.AsArray().Select(item => item!)];

    public EventRow[] Events(string metric)
    {
        if (Json["columns"]![metric + ".node"] is null)
        {
            return [];
        }
        int[] threads = Column<int>(metric + ".thread", "i32");
        double[] weights = Column<double>(metric + ".weight", "f64");
        double[] starts = Column<double>(metric + ".startMs", "f64");
        EventRow[] rows = [.. Column<int>(metric + ".node", "i32").Select((node, i) => new EventRow(threads[i], stacks[node], weights[i], starts[i]))];
        Assert.NotEmpty(rows);
        Assert.Equal(Enumerable.Repeat(1u, rows.Length), Column<uint>(metric + ".count", "u32"));
        Assert.InRange(threads.Max(), 0, Json["threads"]!.AsArray().Count - 1);
        Assert.DoesNotContain(weights, weight => !(weight >= 0));
        Assert.All(rows.GroupBy(row => row.Thread, row => row.StartMs), times => Assert.Equal(times.Order(), times));
        return rows;
    }

    public T[] Column<T>(string name, string type) where T : struct
    {
        JsonNode place = Json["columns"]![name]!;
        Assert.Equal((type, 0), ((string)place["type"]!, (int)place["offset"]! % 8));
        return MemoryMarshal.Cast<byte, T>(binary.AsSpan((int)place["offset"]!))[..(int)place["length"]!].ToArray();
    }
}
