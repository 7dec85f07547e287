using Dotflame.Decoder.Lines;

namespace Dotflame.Decoder.NetTrace;

/// <summary>
/// The JIT marks where an inlined method's statements begin, but not where its caller's statement goes on. A call there would
/// seem to be the inlined method's, so it goes to the innermost method whose IL has it.
/// </summary>
internal static class InlinedCalls
{
    /// <summary>An address is one call, so any method that was seen above it tells what it calls.</summary>
    public static void GiveToCallers(CallTree addresses, Naming naming)
    {
        var tried = new HashSet<(int, int)>();
        for (int node = 1; node < addresses.Count && naming.Inlined.Count > 0; node++)
        {
            if (addresses.Parent(node) is > 0 and int parent && addresses.Frame(parent) is int caller && naming.InlinedAt(caller) is [_, ..] inlined
                && addresses.Frame(node) is >= 0 and int called && naming.FunctionOfFrame[called] is int callee
                && naming.Functions.All[callee] is { Kind: FunctionKind.Method, Name: string name } && tried.Add((caller, callee)))
            {
                LinePoint[] PointsOf(int function) => naming.PointsOfFunction.GetValueOrDefault(function, []);
                // A library's IL is unknown, so only the statements at this address may take a call from it, where those are known.
                LinePoint[] outermost = naming.LineFrames.StatementsAt(caller) is [_, ..] statements ? statements : PointsOf(naming.FunctionOfFrame[caller]);
                string call = ModuleCode.ActionOfCall(name);
                int level = Array.FindLastIndex([outermost, .. inlined.Select(frame => PointsOf(frame.Function))], points => points.Any(point => point.Actions?.Contains(call) == true));
                // An overload passes its call on under the same name, and an async method's builder calls a MoveNext as a loop does.
                bool isPassedOn = level < 0 || call == "MoveNext()" || inlined[level..].Any(frame => ModuleCode.ActionOfCall(naming.Functions.All[frame.Function].Name) == call);
                naming.Inlined[caller] = isPassedOn ? inlined : inlined[..level];
            }
        }
    }
}
