namespace Dotflame.Decoder.Input;

/// <summary>Limits well above what real snapshots hold. Exceeding one gives a clear error instead of running out of memory.</summary>
internal static class Limits
{
    public const int Nodes = 50_000_000;
    public const int Depth = 100_000;
    public const int NameChars = 65_536;
    public const int Rows = 200_000_000;
    public const int TaskEvents = 60_000_000;
    public const int Threads = 1_000_000;
    public const int Processes = 200_000;
    public const int Cores = 16_384;
    public const int Sections = 4 * Threads + 64;
    public const int EventTypes = 1_000_000;
    public const int ListedEvents = 100_000_000;
    public const int LabelLists = 10_000_000;
    public const int PayloadTextBytes = 1_000_000_000;
    public const int MethodBodies = 20_000_000;
    public const int AddressBindings = 500_000_000;
    public const int EtwBufferBytes = 1 << 24;
    public const int EtwPayloadMegabytes = 4_000;
    public const int StackAddresses = 500_000_000;
    public const int PdbBytes = 1 << 29;

    /// <summary>Of a source file's path, checksum and address together.</summary>
    public const int SourcePathChars = 10_000;

    /// <summary>Of all the source texts that a snapshot takes from PDBs, as they are stored there. Further ones are left out.</summary>
    public const int EmbeddedSourceBytes = 1 << 24;
    public const int Counters = 100_000;
    public const int Spans = 20_000_000;
    public const int HeapObjects = 100_000_000;
    public const int HeapReferences = 500_000_000;
    public const int HeapTypes = 2_000_000;
    public const int HeapMegabytes = 256_000;
    public const int DumpRanges = 1_000_000;

    /// <summary>Beyond these nothing fails: the rarest names are gathered under one, and longer texts are cut.</summary>
    public const int Routes = 1_000;
    public const int CallNames = 10_000;
    public const int SpanNameChars = 4_000;
    public const int SpanPathChars = 1_000;

    /// <summary>For any piece of a file that is held whole: a block, a table, a module's metadata.</summary>
    public const int BufferBytes = 1 << 30;

    public static void Check(long amount, int limit, string what)
    {
        if (amount > limit)
        {
            throw Exceeded(limit, what);
        }
    }

    private static DecodeException Exceeded(int limit, string what) =>
        new($"The snapshot exceeds the limit of {limit:N0} {what}; it is damaged or too large, so record a shorter one.");
}
