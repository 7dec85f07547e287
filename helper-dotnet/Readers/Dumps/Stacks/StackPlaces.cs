using Dotflame.Decoder.Dumps;
using Dotflame.Decoder.Lines;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

internal sealed record StackPlace(int Frame, LinePoint Point);

/// <summary>Finds the line at which the innermost frame with source stands. Where that is in doubt, it gives none.</summary>
internal sealed class StackPlaces(CodePlaces places)
{
    /// <summary>The compiler gives a `lock` on a Lock no line, so that it passes for the statement before it.</summary>
    private static readonly string EntersLock = ModuleCode.ActionOfCall("EnterScope");

    private readonly Dictionary<ClrMethod, LinePoint[]> points = [];

    public PdbFinder Files => places.Files;

    /// <summary>A thread's addresses are those after its calls, and <paramref name="back"/> leads into the call.</summary>
    public StackPlace? Of(ClrStackFrame[] frames, uint back)
    {
        int at = Array.FindIndex(frames, frame => PointsOf(frame.Method).Length > 0);
        if (at < 0 || frames[at].Method is not ClrMethod method || FrameNames.ILOffsetOf(method, frames[at].InstructionPointer - back) is not int start)
        {
            return null;
        }
        // Optimised code has one entry in its map for several statements, and the callee may tell them apart.
        LinePoint[] merged = PointsOf(method).Within((start, method.ILOffsetMap.Select(entry => entry.ILOffset).Where(offset => offset > start).DefaultIfEmpty(int.MaxValue).Min()));
        // The frame that threw has none, and gets the line of the runtime's own stack trace.
        return Only(at, at == 0 ? merged.Take(1) : merged.Likely(ModuleCode.ActionOfCall(frames[at - 1].Method!.Name ?? "")));
    }

    public StackPlace? Of(IEnumerable<AsyncMethod> chain, CodeReader code) =>
        chain.Index().FirstOrDefault(each => PointsOf(each.Item.Step).Length > 0) is (int at, AsyncMethod method) && code.Of(method.Step)?.Awaits.TryGetValue(method.State, out int offset) == true
            ? Only(at, PointsOf(method.Step).Within((offset, offset + 1))) : null;

    private static StackPlace? Only(int frame, IEnumerable<LinePoint> candidates) =>
        candidates.Where(point => point.File is not null).DistinctBy(point => point.Line).ToArray() is [LinePoint only] && only.Actions?.Contains(EntersLock) != true ? new(frame, only) : null;

    private LinePoint[] PointsOf(ClrMethod? method) => method is null ? [] : points.TryGetValue(method, out LinePoint[]? known) ? known : points[method] = places.PointsOf(method);
}
