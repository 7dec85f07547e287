using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>A running program as it was during a pause. <paramref name="Gap"/> says why part of the memory is of a later time, if it is.</summary>
internal sealed record Moment(ClrRuntime Runtime, TimeSpan Pause, AwaitsGap? Gap = null, string? Room = null);
