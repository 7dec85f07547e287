using System.Diagnostics;
using System.Diagnostics.Tracing;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.NetTrace;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture.Slicing;

/// <summary>
/// Holds costly events to their share of the program's processor time. A session's providers cannot be changed, so each kind
/// has a session of its own, which is stopped and started again. The recording says when.
/// </summary>
internal sealed class Slicer(DiagnosticsClient client, RecordRequest request, int pid) : IAsyncDisposable
{
    private sealed class Kind(CostlyEvents wanted, Redactor? redactor)
    {
        public CostlyEvents Wanted { get; } = wanted;
        public Redactor? Redactor { get; } = redactor;
        public Allowance Allowance { get; } = new(wanted.Share ?? double.PositiveInfinity, wanted.SliceSeconds);
        public SliceReader? Reader { get; set; }
        public (EventPipeSession Session, Task Reading)? Slice { get; set; }
    }

    private static readonly TimeSpan Period = TimeSpan.FromMilliseconds(50), StopLimit = TimeSpan.FromSeconds(10);
    private readonly Kind[] kinds = [.. request.Costly.Select(wanted => new Kind(wanted, request.Redacts ? new Redactor() : null))];
    private readonly Dictionary<string, uint> definedIds = [];
    private readonly TaskCompletionSource starting = new(TaskCreationOptions.RunContinuationsAsynchronously), stopping = new(TaskCreationOptions.RunContinuationsAsynchronously);
    private Task running = Task.CompletedTask;
    private (long At, TimeSpan Used)? lastUse;
    private double busyCores;

    /// <summary>All sessions have the same clock.</summary>
    public AddedEvents Events { get; } = new(RecorderEvent.SliceThread) { ToTraceTicks = ticks => ticks };
    public TraceClock? Clock { get; set; }

    public async Task StartAsync()
    {
        Events.Define(OwnEvent.Definition(RecorderEvent.Slice));
        try
        {
            foreach (Kind kind in kinds)
            {
                await OpenAsync(kind);
            }
        }
        finally
        {
            running = RunAsync();
            starting.SetResult();
        }
    }

    public async Task StopAsync()
    {
        stopping.TrySetResult();
        await starting.Task;
        await running;
    }

    public ValueTask DisposeAsync() => new(starting.Task.IsCompleted ? StopAsync() : Task.CompletedTask);

    private async Task RunAsync()
    {
        for (long before = Stopwatch.GetTimestamp(); kinds.Length > 0 && await Task.WhenAny(stopping.Task, Task.Delay(Period)) != stopping.Task;)
        {
            (double seconds, before) = (Stopwatch.GetElapsedTime(before).TotalSeconds, Stopwatch.GetTimestamp());
            foreach (Kind kind in kinds)
            {
                kind.Allowance.Pass(seconds, busyCores, kind.Reader?.TakeCostSeconds() ?? 0, isOn: kind.Slice is not null);
            }
            await Task.WhenAll(kinds.Where(IsDue).ToArray().Select(SwitchAsync));
        }
        foreach (Kind kind in kinds.Reverse())
        {
            await CloseAsync(kind, SliceEdge.RecordingEnds);
        }
    }

    private bool IsDue(Kind kind) => kind.Slice is null
        ? kind.Allowance.CoversNextSlice && !kinds.Any(outer => outer.Wanted.Name == kind.Wanted.Within && (outer.Slice is null || outer.Allowance.IsSpent))
        : kind.Allowance.IsSpent && !kinds.Any(inner => inner.Wanted.Within == kind.Wanted.Name && inner.Slice is not null);

    private async Task SwitchAsync(Kind kind)
    {
        try
        {
            MeasureUse();
            if (kind.Slice is not null)
            {
                await CloseAsync(kind, SliceEdge.Ends);
                await ForgetKeywordsAsync(kind);
                return;
            }
            await OpenAsync(kind);
            kind.Allowance.BeginSlice();
            Mark(kind, SliceEdge.Begins);
        }
        catch (Exception error) when (error is DiagnosticsClientException or IOException or OperationCanceledException or System.Net.Sockets.SocketException)
        {
            // The program is ending or busy. The gap goes on, and the recording says so.
        }
    }

    private async Task OpenAsync(Kind kind)
    {
        EventPipeSession session = await Sessions.StartAsync(client, kind.Wanted.Providers, request.SliceBufferMb, Sessions.NoRundown);
        kind.Reader = new SliceReader(kind.Wanted, Events, definedIds, kind.Redactor);
        kind.Slice = (session, Task.Run(() => kind.Reader.ReadAsync(session.EventStream)));
    }

    private async Task CloseAsync(Kind kind, SliceEdge edge)
    {
        if (kind.Slice is not (EventPipeSession session, Task reading))
        {
            return;
        }
        kind.Slice = null;
        using (session)
        {
            // A session that has ended by itself did so with the program.
            if (!reading.IsCompleted)
            {
                Mark(kind, edge);
                _ = session.StopAsync(CancellationToken.None);
                // How many are left in a program that has fallen silent is not known.
                Events.Lose(await Task.WhenAny(reading, Task.Delay(StopLimit)) == reading ? 0 : 1);
            }
        }
    }

    /// <summary>The runtime goes on preparing a stopped session's events, at most of their cost, until another session comes or goes.</summary>
    private async Task ForgetKeywordsAsync(Kind kind)
    {
        if (kind.Wanted.Providers.Any(each => each.Name == EventTypes.Runtime))
        {
            using EventPipeSession session = await Sessions.StartAsync(client, [new(EventTypes.Runtime, EventLevel.Critical, keywords: 0)], bufferMb: 1, Sessions.NoRundown);
            await Task.WhenAny(Task.WhenAll(session.EventStream.CopyToAsync(Stream.Null), session.StopAsync(CancellationToken.None)), Task.Delay(StopLimit));
        }
    }

    private void Mark(Kind kind, SliceEdge edge)
    {
        if (Clock is not null)
        {
            Events.Add(OwnEvent.Of(RecorderEvent.Slice, kind.Wanted.Name, (int)edge).At(Clock.TicksAt(Stopwatch.GetTimestamp()), RecorderEvent.ClockThread) with { KeepsTime = true });
        }
    }

    /// <summary>Only a program that is sliced needs this, so it is read at the edges of slices.</summary>
    private void MeasureUse()
    {
        try
        {
            using var process = Process.GetProcessById(pid);
            if (lastUse is null || Stopwatch.GetElapsedTime(lastUse.Value.At) > 2 * Period)
            {
                busyCores = lastUse is null ? 0 : (process.TotalProcessorTime - lastUse.Value.Used) / Stopwatch.GetElapsedTime(lastUse.Value.At);
                lastUse = (Stopwatch.GetTimestamp(), process.TotalProcessorTime);
            }
        }
        catch (Exception error) when (error is ArgumentException or InvalidOperationException or System.ComponentModel.Win32Exception)
        {
            // Behind a port there may be no process to read, and it then counts as using one core.
        }
    }
}
