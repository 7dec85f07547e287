using System.Reflection.Metadata;
using System.Text;

namespace Dotflame.Fixtures;

public sealed record DtpOptions
{
    public bool Tracing { get; init; }

    /// <summary>Marks every assembly outside System.* and Microsoft.* as compiled without optimisation.</summary>
    public bool DebugBuild { get; init; }

    /// <summary>The least widths in bytes; a thread gets more where its values need them.</summary>
    public int OffsetWidth { get; init; } = 1;
    public int TimeWidth { get; init; } = 1;

    /// <summary>Sends every method through the overflow table.</summary>
    public bool Overflow { get; init; }
    public ushort HeaderVersion { get; init; } = 9;
    public string? MeterKind { get; init; }
}

/// <summary>Writes the sections that the decoder reads. It shares no code with the decoder, so that each checks the other.</summary>
public static class DtpWriter
{
    private static readonly DateTime StartedAt = new(2025, 1, 2, 3, 4, 5, DateTimeKind.Utc);

    public static List<RawSection> Sections(Snapshot snapshot, DtpOptions options)
    {
        var modules = new List<ModuleImage>();
        var overflow = new List<(int Module, int Row)>();
        uint[] ids = AssignIds(snapshot.Frames, options, modules, overflow);
        string program = modules.Find(module => !module.IsFramework)?.Name ?? "App";

        List<RawSection> sections = [Header(program, options), RawSection.Build(0x1000, 0, writer => writer.Write(Snapshot.TicksPerMs * 1000))];
        foreach ((int index, ThreadTree tree) in snapshot.Threads.Index())
        {
            var thread = new ThreadWriter(tree, index + 1, ids, options);
            sections.AddRange(thread.Tree(), thread.Totals());
        }
        sections.Add(RawSection.Build(0x0120, 0, writer =>
        {
            writer.Write(overflow.Count);
            foreach ((int module, int row) in overflow)
            {
                writer.Write(module);
                writer.Write(0x06000000 | row);
            }
        }));
        sections.Add(RawSection.Build(0x0100, 2, writer =>
        {
            writer.Write(modules.Count);
            foreach ((int index, ModuleImage module) in modules.Index())
            {
                byte[] image = module.Serialize();
                writer.Write(index + 1);
                writer.Write(image.Length);
                writer.Write(image);
                writer.Write(0); // debug directory entries
            }
        }));
        return sections;
    }

    internal static void WriteString(BinaryWriter writer, string text)
    {
        var blob = new BlobBuilder();
        blob.WriteCompressedInteger(Encoding.UTF8.GetByteCount(text));
        blob.WriteUTF8(text);
        writer.Write(blob.ToArray());
    }

    private static uint[] AssignIds(List<string> frames, DtpOptions options, List<ModuleImage> modules, List<(int, int)> overflow)
    {
        var ids = new Dictionary<string, uint>();
        foreach (var group in frames.Where(frame => !frame.StartsWith('[')).Select(MethodFrame.Parse).GroupBy(method => method.Module))
        {
            var module = new ModuleImage(group.Key, options.DebugBuild);
            modules.Add(module);
            foreach ((MethodFrame method, int row) in module.Define(group))
            {
                bool fits = !options.Overflow && modules.Count < 0x800 && row <= 0xFFFFF;
                ids[method.Text] = fits ? (uint)(modules.Count << 20 | row) : 0x80000000 | (uint)overflow.Count;
                if (!fits)
                {
                    overflow.Add((modules.Count, row));
                }
            }
        }
        return [.. frames.Select(frame => frame.StartsWith('[') ? SpecialId(frame) : ids[frame])];
    }

    private static uint SpecialId(string frame) => frame switch
    {
        "[Native code]" => 0,
        "[Garbage collection]" => 2,
        "[Native or optimized code]" => 5,
        _ when frame.Split(' ') is ["[dotTrace", "frame", string number] => uint.Parse(number.TrimEnd(']')),
        _ => throw new FormatException($"dotTrace has no special frame {frame}."),
    };

    private static RawSection Header(string program, DtpOptions options) => RawSection.Build(0x0000, options.HeaderVersion, writer =>
    {
        writer.Write(new byte[23]);
        WriteString(writer, "Linux");
        WriteString(writer, "host");
        if (options.HeaderVersion >= 9)
        {
            writer.Write(4242);
        }
        WriteString(writer, "/usr/bin/dotnet");
        WriteString(writer, $"/usr/bin/dotnet \"/srv/app/{program}.dll\"");
        if (options.HeaderVersion >= 9)
        {
            WriteString(writer, "/srv/app");
        }
        writer.Write(new byte[18]);
        WriteString(writer, "user");
        writer.Write(new byte[17]);
        WriteString(writer, "9.0.1.0");
        string measure = options.Tracing ? "" : "<MeasureType>Sampling</MeasureType>";
        measure += options.MeterKind is null ? "" : $"<MeterKind>{options.MeterKind}</MeterKind>";
        WriteString(writer, $"\uFEFF<?xml version=\"1.0\" encoding=\"utf-8\"?><Configuration><Info type=\"PerformanceInfo\">{measure}</Info></Configuration>");
        writer.Write(StartedAt.ToFileTimeUtc());
    });
}
