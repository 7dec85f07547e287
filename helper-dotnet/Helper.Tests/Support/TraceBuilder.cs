using System.Text;

namespace Dotflame.Decoder.Tests.Support;

/// <summary>
/// Writes small traces for cases that a recording cannot be made to show. A tick is a millisecond.
/// Event headers are uncompressed and pointers have 4 bytes, the two forms that recordings here do not use.
/// </summary>
internal sealed class TraceBuilder
{
    private const int SampleType = 1, LoadType = 2, UnloadType = 3, RundownType = 4, ModuleType = 5, CompleteType = 6;
    private readonly List<byte> file = [];
    private int sequence;
    private int stackId;

    public TraceBuilder(int coreCount = 2)
    {
        file.AddRange([.. "Nettrace"u8, 20, 0, 0, 0, .. "!FastSerialization.1"u8]);
        BeginObject("Trace", 4);
        file.AddRange([.. Pack((short)2025, (short)1, (short)4, (short)2, 0L, 0L, 1000L, 4, 7, coreCount, 1_000_000), 6]);
        const string Runtime = "Microsoft-Windows-DotNETRuntime";
        Define(SampleType, "Microsoft-DotNETCore-SampleProfiler", 0);
        Define(LoadType, Runtime, 143);
        Define(UnloadType, Runtime, 144);
        Define(RundownType, Runtime + "Rundown", 144);
        Define(ModuleType, Runtime + "Rundown", 154);
        Define(CompleteType, Runtime + "Rundown", 146);
    }

    public TraceBuilder Sample(long thread, long atMs, int type, params int[] rootFirst)
    {
        Block("StackBlock", Pack([++stackId, 1, rootFirst.Length * 4, .. Enumerable.Reverse(rootFirst).Cast<object>()]));
        return Event(SampleType, atMs, Pack(type), thread, stackId);
    }

    /// <summary>Any event of the runtime's provider, without a stack.</summary>
    public TraceBuilder Runtime(int eventId, long thread, long atMs, params object[] fields)
    {
        Define(100 + eventId, "Microsoft-Windows-DotNETRuntime", eventId);
        return Event(100 + eventId, atMs, Pack(fields), thread);
    }

    /// <summary>An event of an EventSource, with a stack if any addresses are given.</summary>
    public TraceBuilder Source(string provider, int eventId, string name, long thread, long atMs, Guid activity, byte[] payload, params int[] rootFirst)
    {
        Block("StackBlock", Pack([++stackId, 1, rootFirst.Length * 4, .. Enumerable.Reverse(rootFirst).Cast<object>()]));
        return Event(0, 0, Pack(99, provider, eventId, name, 0L, 0, 4, 0)).Event(99, atMs, payload, thread, stackId, activity);
    }

    public TraceBuilder Load(string name, long start, long atMs) => Event(LoadType, atMs, Method(name, start));

    public TraceBuilder Unload(string name, long start, long atMs) => Event(UnloadType, atMs, Method(name, start));

    /// <summary>Every method is 100 bytes long.</summary>
    public TraceBuilder Rundown(params (string Name, long Start)[] methods)
    {
        foreach ((string name, long start) in methods)
        {
            Event(RundownType, 9000, Method(name, start));
        }
        return Event(ModuleType, 9000, Pack(1L, 0L, 0L, @"C:\app\App.il.dll")).Event(CompleteType, 9000, []);
    }

    public TraceBuilder Lose(int events)
    {
        sequence += events;
        return this;
    }

    public TraceBuilder SequencePoint() => Block("SPBlock", Pack(0L, 1, 99L, sequence));

    public byte[] ToBytes() => [.. file, 1];

    private static byte[] Method(string name, long start) => Pack(start, 1L, start, 100, 0, 0, "T", name, "void  (int32)");

    public static byte[] Pack(params object[] fields) => [.. fields.SelectMany(field => field switch
    {
        short number => BitConverter.GetBytes(number),
        int number => BitConverter.GetBytes(number),
        long number => BitConverter.GetBytes(number),
        string text => Encoding.Unicode.GetBytes(text + "\0"),
        _ => (byte[])field,
    })];

    private void Define(int id, string provider, int eventId) => Event(0, 0, Pack(id, provider, eventId, "", 0L, 0, 4, 0));

    private TraceBuilder Event(int type, long atMs, byte[] payload, long thread = 0, int stack = 0, Guid activity = default)
    {
        byte[] header = Pack(type, type == 0 ? 0 : ++sequence, thread, 99L, 0, stack, atMs, activity.ToByteArray(), new byte[16], payload.Length);
        return Block(type == 0 ? "MetadataBlock" : "EventBlock",
            Pack((short)20, (short)0, atMs, atMs, header.Length + payload.Length, header, payload, new byte[-payload.Length & 3]));
    }

    private TraceBuilder Block(string name, byte[] content)
    {
        BeginObject(name, 2);
        file.AddRange(Pack(content.Length));
        file.AddRange([.. new byte[-file.Count & 3], .. content, 6]);
        return this;
    }

    private void BeginObject(string name, int version) =>
        file.AddRange([5, 5, 1, .. Pack(version, version, name.Length, Encoding.UTF8.GetBytes(name)), 6]);
}
