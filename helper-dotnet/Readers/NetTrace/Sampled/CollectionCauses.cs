namespace Dotflame.Decoder.NetTrace.Sampled;

/// <summary>The stack that set off each collection, for the work that the GC's own threads then do.</summary>
internal sealed class CollectionCauses(TraceHeader header, StackTable stacks)
{
    private readonly List<(double AtMs, int Node)> triggers = [];
    private readonly List<double> backgroundStartsMs = [];
    private bool isSorted;

    public void AddTrigger(in TraceEvent trigger) => triggers.Add((header.MsSinceStart(trigger.Ticks), stacks.NodeOf(trigger)));

    public void AddStart(in TraceEvent start)
    {
        const int TypeOffset = 12, Background = 1;
        if (start.Payload.Length > TypeOffset && start.Payload[TypeOffset] == Background)
        {
            backgroundStartsMs.Add(header.MsSinceStart(start.Ticks));
        }
    }

    /// <summary>The root where none is known. Other collections may come and go during a background one.</summary>
    public int At(double atMs, bool isBackground)
    {
        if (!isSorted)
        {
            triggers.Sort();
            backgroundStartsMs.Sort();
            isSorted = true;
        }
        double startMs = !isBackground ? atMs : LastUpTo(backgroundStartsMs, atMs) is >= 0 and int start ? backgroundStartsMs[start] : -1;
        return LastUpTo(triggers, (startMs, int.MaxValue)) is >= 0 and int trigger ? triggers[trigger].Node : 0;
    }

    public static int LastUpTo<T>(List<T> sorted, T value) => sorted.BinarySearch(value) is var found && found < 0 ? ~found - 1 : found;
}
