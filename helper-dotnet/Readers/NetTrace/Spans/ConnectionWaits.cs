namespace Dotflame.Decoder.NetTrace.Spans;

/// <summary>HttpClient reports one wait for a connection, whether all were in use or a new one was being opened. This tells which.</summary>
internal sealed class ConnectionWaits(SpanRow[] rows, SpanTexts texts, TraceHeader header)
{
    private readonly List<(int Call, double FromMs, double ToMs)> waits = [];

    /// <summary>The runtime opens a connection in the activity of the call that found none.</summary>
    private readonly HashSet<int> openers = [];
    private readonly List<(int Call, long Ticks)> sharedOpenings = [];

    public void Add(int call, in SpanEvent note)
    {
        if (call == SpanRow.None)
        {
            return;
        }
        if (note.Role == SpanEventRole.LeftQueue)
        {
            waits.Add((call, header.MsSinceStart(note.Ticks) - note.WaitedMs, header.MsSinceStart(note.Ticks)));
        }
        else if (note.Role == SpanEventRole.Connected)
        {
            openers.Add(call);
        }
        else if (note.Role == SpanEventRole.ConnectedForAll)
        {
            sharedOpenings.Add((call, note.Ticks));
        }
    }

    public void Finish()
    {
        if (waits.Count == 0)
        {
            return;
        }
        Dictionary<string, double[]> opened = TimesByHost(sharedOpenings);
        Dictionary<string, double[]> answered = TimesByHost(Enumerable.Range(0, rows.Length)
            .Where(call => rows[call] is { Kind: SpanKind.Http, HasStop: true } && !IsUnanswered(rows[call])).Select(call => (call, rows[call].StopTicks)));
        foreach ((int call, double fromMs, double toMs) in waits)
        {
            bool HasDuringWait(Dictionary<string, double[]> times) => times.TryGetValue(HostOf(call), out double[]? all) && RankOf(all, fromMs) < RankOf(all, toMs);
            // A connection that cannot be opened has no event. Answers to other calls show that the host could be reached.
            bool wasConnecting = openers.Contains(call) || HasDuringWait(opened) || (IsUnanswered(rows[call]) && !HasDuringWait(answered));
            (wasConnecting ? ref rows[call].ConnectingMs : ref rows[call].QueuedMs) += (float)(toMs - fromMs);
        }
    }

    private static bool IsUnanswered(in SpanRow call) => call.Failed && call.HttpStatus == 0;

    private static int RankOf(double[] sorted, double timeMs) => Array.BinarySearch(sorted, timeMs) is int found && found < 0 ? ~found : found;

    private string HostOf(int call) => texts[rows[call].Start.Text].Split('/', 2)[0];

    private Dictionary<string, double[]> TimesByHost(IEnumerable<(int Call, long Ticks)> events) =>
        events.GroupBy(each => HostOf(each.Call), each => header.MsSinceStart(each.Ticks)).ToDictionary(host => host.Key, host => host.Order().ToArray());
}
