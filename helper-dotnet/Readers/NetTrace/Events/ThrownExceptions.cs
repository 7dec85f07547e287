using System.Runtime.InteropServices;

namespace Dotflame.Decoder.NetTrace.Events;

/// <summary>Tells new exceptions from rethrows. The runtime flags `throw;`, but an await's rethrow shows only in its stack.</summary>
internal sealed class ThrownExceptions(TraceHeader header, StackTable stacks)
{
    private const ushort RethrownFlag = 4;
    private readonly EventRows rows = new(header, stacks);
    private readonly List<bool> isFlagged = [];
    private readonly Dictionary<TraceProcess, MessageCounts> messages = [];

    /// <summary>Of new exceptions. Empty until <see cref="Finish"/>.</summary>
    public Dictionary<TraceProcess, List<ExceptionMessage>> Messages { get; private set; } = [];

    public void Add(in TraceEvent thrown, string type, ByteReader afterType)
    {
        int bytesAfterMessage = header.PointerBytesOf(thrown) + 8; // address, HRESULT, flags, runtime instance
        ReadOnlySpan<byte> message = afterType.Remaining > bytesAfterMessage ? afterType.TerminatedUtf16Bytes() : [];
        bool isRethrow = false;
        if (afterType.Remaining >= bytesAfterMessage)
        {
            afterType.Skip(header.PointerBytesOf(thrown) + 4);
            isRethrow = (afterType.U16() & RethrownFlag) != 0;
        }
        rows.Add(thrown, 1, type);
        isFlagged.Add(isRethrow);
        // The runtime writes "NULL" for a string that is not there.
        if (!isRethrow && MemoryMarshal.Cast<byte, char>(message) is not ("" or "NULL"))
        {
            (CollectionsMarshal.GetValueRefOrAddDefault(messages, thrown.Thread.Process, out _) ??= new()).Add(stacks.NodeOf(thrown), type, message);
        }
    }

    public (EventRows New, EventRows Rethrown) Finish(Profile profile, int[] functionNodeOf, Slices slices, Counters? counters)
    {
        slices.Calibrate(rows.TimesMs, counters?.Of("System.Runtime", "exception-count"));
        rows.StandForGaps(slices);
        bool[] endsInRethrow = rows.Count == 0 ? [] : MarkRethrowingStacks(profile);
        double scale = rows.TimesMs.Sum(slices.WeightAt) / Math.Max(1, rows.Count);
        Messages = messages.ToDictionary(each => each.Key, each => each.Value.Commonest(node => !endsInRethrow[functionNodeOf[node]], scale));
        return (rows, rows.Extract((row, node) => isFlagged[row] || endsInRethrow[functionNodeOf[node]]));
    }

    private static bool[] MarkRethrowingStacks(Profile profile)
    {
        CallTree tree = profile.Tree;
        var endsInRethrow = new bool[tree.Count];
        for (int node = 1; node < tree.Count; node++)
        {
            Function function = profile.Functions.All[tree.Frame(node)];
            // From .NET 9 on, the runtime's own dispatch lies above the thrower.
            endsInRethrow[node] = function.Name == "System.Runtime.ExceptionServices.ExceptionDispatchInfo.Throw"
                || (endsInRethrow[tree.Parent(node)] && (function.Kind == FunctionKind.Unnamed || function.Name.StartsWith("System.Runtime.EH.", StringComparison.Ordinal)));
        }
        return endsInRethrow;
    }
}
