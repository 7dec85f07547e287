using System.Text;

namespace Dotflame.Decoder.Tests.Support;

/// <summary>Writes version 6 traces from the specification. A tick is a millisecond.</summary>
internal sealed class Version6Builder
{
    private const int SampleType = 1, RundownType = 2, ModuleType = 3, CompleteType = 4, CpuType = 5, SwitchType = 6, ProcessType = 7, MappingType = 8, SymbolType = 9;
    private readonly List<byte> file = [.. "Nettrace"u8, .. Pack(0, 6, 1)];
    private readonly bool compressed;
    private int sequence;
    private int stackId;

    public Version6Builder(bool compressed, string periodNs = "2000000")
    {
        this.compressed = compressed;
        Block(1, Pack((short)2025, (short)1, (short)4, (short)2, 0L, 1L, 1000L, 8, 2, Text("HardwareThreadCount"), Text("2"), Text("ExpectedCPUSamplingRate"), Text(periodNs)));
        const string Rundown = "Microsoft-Windows-DotNETRuntimeRundown";
        (string Provider, int Id, string Name)[] types =
        [
            ("Microsoft-DotNETCore-SampleProfiler", 0, ""), (Rundown, 144, ""), (Rundown, 154, ""), (Rundown, 146, ""),
            ("Universal.Events", 1, "cpu"), ("Universal.Events", 2, "cswitch"),
            ("Universal.System", 0, "ExistingProcess"), ("Universal.System", 3, "ProcessMapping"), ("Universal.System", 4, "ProcessSymbol"),
        ];
        Block(3, [0, 0, .. types.SelectMany((type, i) => Sized(Pack(Var(i + 1), Text(type.Provider), Var(type.Id), Text(type.Name), (short)0, (short)0)))]);
        Thread(0, 0, 0, "").Block(8, Pack(1, 1, new byte[] { 0x84 }, 77L));
    }

    public Version6Builder Thread(int index, int process, int thread, string name) =>
        Block(6, Sized([.. Var(index), 2, .. Var(process), 3, .. Var(thread), 1, .. Text(name)]));

    public Version6Builder Sample(int thread, long atMs, params long[] rootFirst) => Event(SampleType, thread, atMs, Pack(2), rootFirst);

    public Version6Builder Cpu(int thread, long atMs, int value, params long[] rootFirst) => Event(CpuType, thread, atMs, Var(value), rootFirst);

    public Version6Builder SwitchOut(int thread, long atMs, int awayMs, params long[] rootFirst) => Event(SwitchType, thread, atMs, Var(awayMs), rootFirst);

    public Version6Builder Counter(long atMs, string name, double mean)
    {
        const int CounterType = 20;
        byte[] fields = Pack((short)1, Sized([.. Text("Payload"), 1, 2, 0, .. Sized([.. Text("Name"), 18]), .. Sized([.. Text("Mean"), 14])]));
        return Block(3, [0, 0, .. Sized(Pack(Var(CounterType), Text("Shop"), Var(1), Text("EventCounters"), fields, (short)0))])
            .Event(CounterType, 0, atMs, Pack(name, BitConverter.GetBytes(mean)));
    }

    /// <summary>An event of an EventSource. Its list of labels has one of every other size before the activity id.</summary>
    public Version6Builder Source(string provider, string name, long atMs, Guid activity, byte[] payload)
    {
        const int SourceType = 21;
        byte[] labels = [2, .. new byte[16], 4, .. new byte[8], 5, .. Text("key"), .. Text("value"), 6, .. Text("key"), .. Var(300), 9, 4, 0x81, .. activity.ToByteArray()];
        return Block(3, [0, 0, .. Sized(Pack(Var(SourceType), Text(provider), Var(1), Text(name), (short)0, (short)0))])
            .Block(8, Pack(1, 1, labels)).Event(SourceType, 0, atMs, payload);
    }

    /// <summary>One event of a type of its own, whose field descriptions are given as bytes.</summary>
    public Version6Builder Custom(string name, byte[] fields, byte[] payload, string provider = "Shop")
    {
        const int CustomType = 21;
        return Block(3, [0, 0, .. Sized(Pack(Var(CustomType), Text(provider), Var(1), Text(name), fields, (short)0))]).Event(CustomType, 0, 1, payload);
    }

    public Version6Builder Process(int thread, string name) => Event(ProcessType, thread, 1, Pack(Var(1), ShortText(name), ShortText("")));

    /// <summary>A mapping of 0x1000 bytes, with a symbol for each 0x100 from its start.</summary>
    public Version6Builder Map(int thread, int id, long start, string path, params string[] symbols)
    {
        Event(MappingType, thread, 1, Pack(Var(id), Var(start), Var(start + 0x1000), Var(0), ShortText(path), Var(0)));
        foreach ((int i, string name) in symbols.Index())
        {
            Event(SymbolType, thread, 1, Pack(Var(sequence), Var(id), Var(start + i * 0x100), Var(start + i * 0x100 + 0xFF), ShortText(name)));
        }
        return this;
    }

    public Version6Builder Rundown(int thread, string method, long start) =>
        Event(RundownType, thread, 900, Pack(start, 1L, start, 100, 0, 0, "T", method, "void  (int32)", (short)0))
            .Event(ModuleType, thread, 900, Pack(1L, 0L, 0L, "/app/App.dll", "", (short)0)).Event(CompleteType, thread, 900, Pack((short)0));

    /// <summary>A sequence point that also ends all thread indexes.</summary>
    public Version6Builder Flush(long atMs, int lostEvents)
    {
        Block(4, Pack(atMs, 1, 1, Var(0), Var(sequence + lostEvents)));
        sequence = stackId = 0;
        return Thread(0, 0, 0, "").Block(8, Pack(1, 1, new byte[] { 0x84 }, 77L));
    }

    public Version6Builder Block(int kind, byte[] content)
    {
        file.AddRange(Pack(kind << 24 | content.Length, content));
        return this;
    }

    public byte[] ToBytes() => [.. file, 0, 0, 0, 0];

    private static byte[] Pack(params object[] fields) => TraceBuilder.Pack(fields);

    private static byte[] Var(long value) => value < 0x80 ? [(byte)value] : [(byte)(value | 0x80), .. Var(value >> 7)];

    private static byte[] Text(string text) => [.. Var(Encoding.UTF8.GetByteCount(text)), .. Encoding.UTF8.GetBytes(text)];

    private static byte[] ShortText(string text) => Sized(Encoding.UTF8.GetBytes(text));

    private static byte[] Sized(byte[] row) => Pack((short)row.Length, row);

    private Version6Builder Event(int type, int thread, long atMs, byte[] payload, long[]? rootFirst = null)
    {
        int stack = rootFirst is null ? 0 : ++stackId;
        if (rootFirst is not null)
        {
            Block(5, Pack([stack, 1, rootFirst.Length * 8, .. Enumerable.Reverse(rootFirst).Cast<object>()]));
        }
        sequence++;
        byte[] header = compressed
            ? [0xDF, .. Pack(Var(type), Var(sequence - 1), Var(0), Var(0), Var(thread), Var(stack), Var(atMs), Var(1), Var(payload.Length))]
            : Pack(48 + payload.Length, type, sequence, (long)thread, 0L, 0, stack, atMs, 1, payload.Length);
        return Block(2, Pack((short)20, (short)(compressed ? 1 : 0), atMs, atMs, header, payload));
    }
}
