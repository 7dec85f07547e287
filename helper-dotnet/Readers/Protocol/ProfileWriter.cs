using System.Runtime.InteropServices;

namespace Dotflame.Decoder.Protocol;

internal sealed record ColumnPlace(string Name, string Type, long OffsetBytes, int Length);

/// <summary>Writes profile.bin, with the nodes renumbered in pre-order, and then profile.json.</summary>
internal static class ProfileWriter
{
    private const string Columns = "profile.bin", Document = "profile.json";

    /// <summary>For a decoder that is about to lose the right to open files.</summary>
    public static Dictionary<string, FileStream> OpenFiles(string folder) => new[] { Columns, Document }.ToDictionary(name => name, name => File.Create(Path.Combine(folder, name)));

    public static void Write(Profile profile, string folder, Action<double> progress, Dictionary<string, FileStream>? opened = null)
    {
        FileStream Create(string name) => opened?[name] ?? File.Create(Path.Combine(folder, name));
        try
        {
            using var binary = Create(Columns);
            var columns = new ColumnFile(binary, progress, estimatedBytes: profile.Tree.Count * 8L + profile.Time.Length * 30L);
            int[] positions = profile.Tree.PreOrderPositions();
            WriteNodes(columns, profile.Tree, positions);
            WriteMetric(columns, "time", profile.Time, positions);
            if (profile.Time.HasTimes)
            {
                columns.Add("time.sampleType", "u8", CollectionsMarshal.AsSpan(profile.Time.SampleType));
            }
            foreach ((MetricInfo info, MetricRows rows) in profile.OtherMetrics)
            {
                WriteMetric(columns, info.Id, rows, positions);
            }
            if (profile.Clocks is not null)
            {
                WriteClocks(columns, profile.Clocks);
            }
            profile.Tables.ForEach(table => WriteTable(columns, table, positions));
            using var json = Create(Document);
            ProfileJson.Write(json, profile, columns.Places);
        }
        catch (IOException error) when (IsDiskFull(error))
        {
            throw new DecodeException("The disk that holds the cache is full; free some space and try again.", DecodeException.DiskFull);
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            throw new DecodeException("The decoded profile cannot be saved; check that the cache folder is writable.");
        }
    }

    // ENOSPC, EDQUOT on macOS and on Linux, and the two Windows errors.
    private static bool IsDiskFull(IOException error) => (uint)error.HResult is 28 or 69 or 122 or 0x80070070 or 0x80070027;

    private static void WriteNodes(ColumnFile columns, CallTree tree, int[] positions)
    {
        var column = new int[tree.Count];
        column[0] = -1;
        for (int node = 1; node < column.Length; node++)
        {
            column[positions[node]] = positions[tree.Parent(node)];
        }
        columns.Add("nodes.parent", "i32", column.AsSpan());
        for (int node = 0; node < column.Length; node++)
        {
            column[positions[node]] = tree.Frame(node);
        }
        columns.Add("nodes.function", "i32", column.AsSpan());
    }

    private static void WriteMetric(ColumnFile columns, string prefix, MetricRows rows, int[] positions)
    {
        columns.Add(prefix + ".node", new ComputedColumn(rows.Length, row => positions[rows.Node[row]]));
        columns.Add(prefix + ".thread", "i32", CollectionsMarshal.AsSpan(rows.Thread));
        columns.Add(prefix + ".weight", "f64", CollectionsMarshal.AsSpan(rows.Weight));
        columns.Add(prefix + ".count", "u32", CollectionsMarshal.AsSpan(rows.Count));
        if (rows.HasTimes)
        {
            columns.Add(prefix + ".startMs", "f64", CollectionsMarshal.AsSpan(rows.StartMs));
        }
    }

    private static void WriteTable(ColumnFile columns, ColumnTable table, int[] positions)
    {
        int LengthOf(Array array) => table.RowCount ?? array.Length;
        foreach ((string column, object values, bool holdsNodes) in table.Columns)
        {
            string name = $"{table.Name}.{column}";
            switch (values is Func<Array> make ? make() : values)
            {
                case ComputedColumn computed:
                    columns.Add(name, holdsNodes ? computed with { At = row => positions[computed.At(row)] } : computed);
                    break;
                case int[] nodes when holdsNodes:
                    columns.Add(name, new ComputedColumn(LengthOf(nodes), row => positions[nodes[row]]));
                    break;
                case int[] numbers:
                    columns.Add(name, "i32", numbers.AsSpan(0, LengthOf(numbers)));
                    break;
                case double[] amounts:
                    columns.Add(name, "f64", amounts.AsSpan(0, LengthOf(amounts)));
                    break;
                case byte[] bytes:
                    columns.Add(name, "u8", bytes.AsSpan(0, LengthOf(bytes)));
                    break;
            }
        }
    }

    private static void WriteClocks(ColumnFile columns, ClockRows clocks)
    {
        columns.Add("clocks:readings.timeMs", "f64", CollectionsMarshal.AsSpan(clocks.TimeMs));
        columns.Add("clocks:readings.processMs", "f64", CollectionsMarshal.AsSpan(clocks.ProcessMs));
        if (clocks.ThrottledMs.Count > 0)
        {
            columns.Add("clocks:readings.throttledMs", "f64", CollectionsMarshal.AsSpan(clocks.ThrottledMs));
        }
        columns.Add("clocks:threads.thread", "i32", CollectionsMarshal.AsSpan(clocks.Thread));
        columns.Add("clocks:threads.interval", "i32", CollectionsMarshal.AsSpan(clocks.Interval));
        columns.Add("clocks:threads.cpuMs", "f64", CollectionsMarshal.AsSpan(clocks.CpuMs));
        if (clocks.RunQueueMs.Count > 0)
        {
            columns.Add("clocks:threads.runQueueMs", "f64", CollectionsMarshal.AsSpan(clocks.RunQueueMs));
        }
    }

    private sealed class ColumnFile(Stream stream, Action<double> progress, long estimatedBytes)
    {
        private const int ChunkElements = 1 << 16;
        private readonly int[] chunk = new int[ChunkElements];

        public List<ColumnPlace> Places { get; } = [];

        public void Add<T>(string name, string type, Span<T> values) where T : struct
        {
            Begin(name, type, values.Length);
            for (int start = 0; start < values.Length; start += ChunkElements)
            {
                Write(MemoryMarshal.AsBytes(values.Slice(start, Math.Min(ChunkElements, values.Length - start))));
            }
            Pad();
        }

        public void Add(string name, ComputedColumn column)
        {
            Begin(name, "i32", column.Length);
            for (int start = 0; start < column.Length; start += ChunkElements)
            {
                Span<int> values = chunk.AsSpan(0, Math.Min(ChunkElements, column.Length - start));
                for (int index = 0; index < values.Length; index++)
                {
                    values[index] = column.At(start + index);
                }
                Write(MemoryMarshal.AsBytes(values));
            }
            Pad();
        }

        private void Begin(string name, string type, int length) => Places.Add(new ColumnPlace(name, type, stream.Position, length));

        private void Pad() => stream.Write(new byte[-stream.Position & 7]);

        private void Write(ReadOnlySpan<byte> bytes)
        {
            stream.Write(bytes);
            progress(Math.Min(0.99, (double)stream.Position / estimatedBytes));
        }
    }
}
