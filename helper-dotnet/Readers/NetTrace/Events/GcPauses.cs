namespace Dotflame.Decoder.NetTrace.Events;

/// <summary>One stop of the program: asked for, granted once any earlier one is over, and then undone.</summary>
internal sealed class Suspension(TraceThread thread, long askedTicks)
{
    public TraceThread Thread { get; } = thread;
    public long AskedTicks { get; } = askedTicks;
    public long GrantedTicks { get; set; } = askedTicks;
}

/// <summary>Where one thread stands in suspending or restarting the program.</summary>
internal struct SuspensionState
{
    public Suspension? AskedForGc;
    public bool IsForOtherReason;
    public long? RestartTicks;
}

/// <summary>
/// Finds the GC's pauses among the sampler's far more numerous suspensions, which are told apart by thread.
/// A background GC is restarted by another thread than the one that suspended, so the GC's own events are matched by time.
/// </summary>
internal sealed class GcPauses(TraceHeader header)
{
    private const uint ForGc = 1;
    private const uint ForGcPreparation = 6;
    private const int ShortReasonPayloadBytes = 2;
    private readonly List<Suspension> suspensions = [];
    private readonly List<(long BeginTicks, long EndTicks)> gcRestarts = [];
    private readonly List<long> otherRestartTicks = [];

    public void Add(in TraceEvent current)
    {
        ref SuspensionState state = ref current.Thread.Suspension;
        switch (current.Type.Kind)
        {
            case EventKind.SuspendStart:
                var reader = new ByteReader(current.Payload);
                uint reason = reader.Remaining == ShortReasonPayloadBytes ? reader.U16() : reader.U32();
                state = new SuspensionState { IsForOtherReason = reason is not (ForGc or ForGcPreparation) };
                if (!state.IsForOtherReason)
                {
                    suspensions.Add(state.AskedForGc = new Suspension(current.Thread, current.Ticks));
                }
                break;
            case EventKind.SuspendStop when state.AskedForGc is Suspension granted:
                granted.GrantedTicks = Math.Max(granted.AskedTicks, current.Ticks);
                state.AskedForGc = null;
                break;
            case EventKind.RestartStart:
                state.RestartTicks = current.Ticks;
                break;
            case EventKind.RestartStop:
                long beginTicks = state.RestartTicks ?? current.Ticks;
                if (state.IsForOtherReason)
                {
                    otherRestartTicks.Add(beginTicks);
                }
                else
                {
                    gcRestarts.Add((beginTicks, current.Ticks));
                }
                state = default;
                break;
        }
    }

    public List<Interval> Finish() => FinishByThread().ConvertAll(pause => pause.Time);

    /// <summary>Each with the thread that asked for it. A pause whose end is not in the trace is left out.</summary>
    public List<(TraceThread Thread, Interval Time)> FinishByThread()
    {
        var pauses = new List<(TraceThread, Interval)>();
        if (suspensions.Count == 0)
        {
            return pauses;
        }
        suspensions.Sort((left, right) => left.GrantedTicks.CompareTo(right.GrantedTicks));
        gcRestarts.Sort();
        otherRestartTicks.Sort();
        int restart = 0;
        int other = 0;
        double previousEndMs = 0;
        for (int index = 0; index < suspensions.Count; index++)
        {
            Suspension suspension = suspensions[index];
            long startTicks = suspension.AskedTicks;
            // Until the sampler let go, the GC only waited for its turn.
            for (; other < otherRestartTicks.Count && otherRestartTicks[other] <= suspension.GrantedTicks; other++)
            {
                startTicks = Math.Max(startTicks, otherRestartTicks[other]);
            }
            while (restart < gcRestarts.Count && gcRestarts[restart].BeginTicks < suspension.GrantedTicks)
            {
                restart++;
            }
            long nextTicks = index + 1 < suspensions.Count ? suspensions[index + 1].GrantedTicks : long.MaxValue;
            if (restart < gcRestarts.Count && gcRestarts[restart].BeginTicks <= nextTicks)
            {
                double startMs = Math.Max(previousEndMs, header.MsSinceStart(startTicks));
                previousEndMs = Math.Max(startMs, header.MsSinceStart(gcRestarts[restart++].EndTicks));
                pauses.Add((suspension.Thread, new Interval(startMs, previousEndMs)));
            }
        }
        return pauses;
    }
}
