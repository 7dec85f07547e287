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
        rows.StandForGaps(slices, slices.HasGaps ? GapFactor(slices, counters?.OfRuntime("exception-count") ?? []) : 1);
        bool[] endsInRethrow = rows.Count == 0 ? [] : MarkRethrowingStacks(profile);
        Messages = messages.ToDictionary(each => each.Key, each => each.Value.Commonest(node => !endsInRethrow[functionNodeOf[node]]));
        return (rows, rows.Extract((row, node) => isFlagged[row] || endsInRethrow[functionNodeOf[node]]));
    }

    /// <summary>A program throws faster in a gap, where no event slows it. The runtime's own count says by how much.</summary>
    private double GapFactor(Slices slices, List<CounterPoint> counted)
    {
        if (counted.Count < 2)
        {
            return 1;
        }
        (double fromMs, double toMs) = (counted[0].TimeMs, counted[^1].TimeMs);
        List<double> times = [.. rows.TimesMs.Where(timeMs => slices.WeightAt(timeMs) > 0).Order()];
        int CountIn(double startMs, double endMs) => Math.Abs(times.BinarySearch(endMs)) - Math.Abs(times.BinarySearch(startMs));
        double expected = slices.StandIns.Sum(each => CountIn(each.FromMs, each.ToMs) * Math.Max(0, Math.Min(toMs, each.GapToMs) - Math.Max(fromMs, each.GapFromMs)) / (each.ToMs - each.FromMs));
        return expected > 0 ? Math.Max(0, counted.Skip(1).Sum(point => point.Value) - CountIn(fromMs, toMs)) / expected : 1;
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
