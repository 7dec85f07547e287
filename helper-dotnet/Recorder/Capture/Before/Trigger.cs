using System.Diagnostics;

namespace Dotflame.Decoder.Capture.Before;

/// <summary>What ends the wait of an armed recording. The first to come decides, from whichever thread.</summary>
internal sealed class Trigger
{
    /// <summary>Dated by the Stopwatch.</summary>
    public sealed record Firing(string Cause, long At);

    public const string ProgramEnded = "the program ended";
    private readonly TaskCompletionSource<Firing?> outcome = new();

    public Firing? Fired => outcome.Task.IsCompleted ? outcome.Task.Result : null;

    public void Fire(string cause) => outcome.TrySetResult(new Firing(cause, Stopwatch.GetTimestamp()));

    public void Disarm() => outcome.TrySetResult(null);
}
