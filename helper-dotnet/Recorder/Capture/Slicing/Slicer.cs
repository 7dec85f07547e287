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
        public SliceSession? Slice { get; set; }
    }

    private static readonly TimeSpan Period = TimeSpan.FromMilliseconds(50);
    private readonly Kind[] kinds = [.. request.Costly.Select(wanted => new Kind(wanted, request.Redacts ? new Redactor() : null))];
    private readonly Dictionary<string, uint> definedIds = [];
    private readonly TaskCompletionSource starting = new(TaskCreationOptions.RunContinuationsAsynchronously), stopping = new(TaskCreationOptions.RunContinuationsAsynchronously);
    private Task running = Task.CompletedTask;
    private (long At, TimeSpan Used)? lastUse;
    private double busyCores;

    /// <summary>All sessions have the same clock.</summary>
    public AddedEvents Events { get; } = new(RecorderEvent.SliceThread) { ToTraceTicks = ticks => ticks };
    public TraceClock? Clock { get; set; }

    /// <summary>With a share, it also runs the runtime's sampler.</summary>
    public async Task StartAsync(double? samplerShare)
    {
        Task sampling = Task.CompletedTask;
        Events.Define(OwnEvent.Definition(RecorderEvent.Slice));
        try
        {
            foreach (Kind kind in kinds)
            {
                await OpenAsync(kind);
            }
            if (samplerShare is double share)
            {
                var sampler = new SamplerSlicer(client, request.SliceBufferMb, share, Events, definedIds);
                await sampler.OpenAsync();
                sampling = SampleAsync(sampler);
            }
        }
        finally
        {
            running = Task.WhenAll(RunAsync(), sampling);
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

    /// <summary>Nothing else may show how long the last gap is.</summary>
    private async Task SampleAsync(SamplerSlicer sampler)
    {
        if (await sampler.RunAsync(stopping.Task) && Clock is not null)
        {
            sampler.Mark(SliceEdge.RecordingEnds, Clock.TicksAt(Stopwatch.GetTimestamp()));
        }
    }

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
        catch (Exception error) when (SliceSession.IsRefusal(error))
        {
            // It is tried again at the next turn.
        }
    }

    private async Task OpenAsync(Kind kind)
    {
        EventPipeSession session = await Sessions.StartAsync(client, kind.Wanted.Providers, request.SliceBufferMb, Sessions.NoRundown);
        kind.Reader = new SliceReader(kind.Wanted, Events, definedIds, kind.Redactor);
        kind.Slice = new SliceSession(session, kind.Reader);
    }

    private async Task CloseAsync(Kind kind, SliceEdge edge)
    {
        if (kind.Slice is not SliceSession slice)
        {
            return;
        }
        kind.Slice = null;
        if (!slice.HasEnded)
        {
            Mark(kind, edge);
        }
        await slice.CloseAsync(Events);
    }

    /// <summary>The runtime goes on preparing a stopped session's events, at most of their cost, until another session comes or goes.</summary>
    private async Task ForgetKeywordsAsync(Kind kind)
    {
        if (kind.Wanted.Providers.Any(each => each.Name == EventTypes.Runtime))
        {
            using EventPipeSession session = await Sessions.StartAsync(client, [new(EventTypes.Runtime, EventLevel.Critical, keywords: 0)], bufferMb: 1, Sessions.NoRundown);
            await Task.WhenAny(Task.WhenAll(session.EventStream.CopyToAsync(Stream.Null), Sessions.StopAsync(session)), Task.Delay(SliceSession.StopLimit));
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
