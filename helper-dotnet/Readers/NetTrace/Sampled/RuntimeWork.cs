using Dotflame.Decoder.NetTrace.Events;

namespace Dotflame.Decoder.NetTrace.Sampled;

/// <summary>
/// Tells what the native frames at the end of a sample were doing. The runtime ships without symbols, so its own events
/// decide what was collecting and what was compiling.
/// </summary>
internal sealed class RuntimeWork
{
    /// <summary>The runtime's place for waiting out a collection is met at hardly any other time.</summary>
    private const double LeastShareInPauses = 0.8;

    /// <summary>A wait is seen to have ended only at the next look.</summary>
    private const double LongestLookMs = 100;
    private const double MostMarginMs = 1;
    private readonly CallTree tree;
    private readonly Naming naming;
    private readonly CollectionCauses causes;
    private readonly List<(double StartMs, double EndMs)> pauses;
    private readonly Dictionary<TraceThread, List<(double StartMs, double EndMs)>> collecting;
    private readonly Dictionary<TraceThread, List<(double StartMs, double EndMs)>> compiling;
    private readonly HashSet<int> waitsForCollection;

    /// <summary>The runtime stops running code with a signal, whose frame lies in the C library, straight under the method.</summary>
    private readonly HashSet<int> interrupted;
    private readonly Dictionary<(int Node, int Under, int Marker), int> marked = [];

    public RuntimeWork(CallTree tree, Naming naming, RuntimeCollector reports, CollectionCauses causes, IEnumerable<Sample> samples)
    {
        (this.tree, this.naming, this.causes) = (tree, naming, causes);
        List<(TraceThread Thread, Interval Time)> found = reports.Pauses.FinishByThread();
        // With server GC a thread waits from before the collector's threads wake until after they end. Other waits must keep most of each gap.
        double MarginBefore(int index) => Math.Min(MostMarginMs, index == 0 || index == found.Count ? MostMarginMs : (found[index].Time.StartMs - found[index - 1].Time.EndMs) / 10);
        pauses = [.. found.Select((pause, index) => (pause.Time.StartMs - MarginBefore(index), pause.Time.EndMs + MarginBefore(index + 1)))];
        (collecting, compiling) = (ByThread(found), ByThread(reports.Jit.Outermost));
        interrupted = [.. samples.Where(sample => sample.Type == SampleCollector.OffCpuType).Select(sample => sample.Node).Distinct()
            .Where(node => Split(node) is ( > 0, Stack<int> native) && native.Take(2).Select(frame => FunctionOf(frame).Module).ToArray() is [string first, "libcoreclr.so"]
                && (first == "libc.so.6" || first.StartsWith("ld-musl", StringComparison.Ordinal)))];
        // A tree of only the native ends of waits gives each such end a number.
        var ends = new CallTree();
        waitsForCollection = [.. samples.Where(sample => sample.Type == SampleCollector.OffCpuType).GroupBy(sample => sample.Node)
            .GroupBy(ofNode => Split(ofNode.Key).Native.Aggregate(0, ends.Child))
            .Where(ofEnd => ofEnd.SelectMany(each => each).Average(wait => Holding(pauses, wait.AtMs) is null ? 0 : 1) >= LeastShareInPauses)
            .SelectMany(ofEnd => ofEnd.Select(each => each.Key))];
    }

    /// <summary><paramref name="kind"/> is the thread's, by <see cref="SystemThreads"/>.</summary>
    public Sample Mark(TraceThread thread, string kind, Sample sample)
    {
        bool isWait = sample.Type == SampleCollector.OffCpuType;
        if (kind is SystemThreads.Gc or SystemThreads.BackgroundGc && !isWait)
        {
            int cause = causes.At(sample.AtMs, kind == SystemThreads.BackgroundGc);
            return sample with { Node = Insert(sample.Node, cause > 0 ? cause : tree.Child(0, MarkerFrames.OfThreads(kind)), MarkerFrames.Collecting) };
        }
        int start = tree.Child(0, MarkerFrames.OfThreads(kind == SystemThreads.Other && thread.Id == thread.Process.Id ? SystemThreads.Runtime : kind));
        bool isPaused = isWait && kind == SystemThreads.Other
            && (interrupted.Contains(sample.Node) || (waitsForCollection.Contains(sample.Node) && sample.AtMs + sample.Ms <= Holding(pauses, sample.AtMs) + LongestLookMs));
        int marker = isPaused || (!isWait && Holding(collecting.GetValueOrDefault(thread), sample.AtMs) is not null) ? MarkerFrames.Collecting
            : Holding(compiling.GetValueOrDefault(thread), sample.AtMs) is not null ? MarkerFrames.Compiling
            : isWait || kind != SystemThreads.Other ? MarkerFrames.Hidden
            : MarkerFrames.None;
        return sample with { Node = Insert(sample.Node, start, marker), Type = isPaused ? SampleCollector.PausedType : sample.Type };
    }

    private static Dictionary<TraceThread, List<(double, double)>> ByThread(IEnumerable<(TraceThread Thread, Interval Time)> times) =>
        times.GroupBy(each => each.Thread).ToDictionary(own => own.Key, own => own.Select(each => (each.Time.StartMs, each.Time.EndMs)).Order().ToList());

    /// <summary>The end of the interval that holds the moment, if one does.</summary>
    private static double? Holding(List<(double StartMs, double EndMs)>? intervals, double atMs) =>
        intervals is not null && CollectionCauses.LastUpTo(intervals, (atMs, double.MaxValue)) is >= 0 and int index && atMs <= intervals[index].EndMs ? intervals[index].EndMs : null;

    private Function FunctionOf(int frame) => naming.Functions.All[naming.FunctionOfFrame[frame]];

    private FunctionKind KindAt(int node) => node == 0 ? FunctionKind.Special : FunctionOf(tree.Frame(node)).Kind;

    /// <summary>A stack's last managed frame, and the native ones beneath it, outermost first.</summary>
    private (int Managed, Stack<int> Native) Split(int node)
    {
        var native = new Stack<int>();
        for (; KindAt(node) == FunctionKind.NativeDetail; node = tree.Parent(node))
        {
            native.Push(tree.Frame(node));
        }
        // The runtime lists no name for the precompiled stub through which a method calls a library.
        bool isStub = native.Count > 0 && KindAt(node) == FunctionKind.Unnamed && KindAt(tree.Parent(node)) == FunctionKind.Method;
        return (isStub ? tree.Parent(node) : node, native);
    }

    /// <summary>Puts the marker before a stack's native end. A stack that has nothing else goes <paramref name="under"/> that node.</summary>
    private int Insert(int node, int under, int marker)
    {
        if (!marked.TryGetValue((node, under, marker), out int result))
        {
            (int managed, Stack<int> native) = Split(node);
            int caller = managed > 0 ? managed : under;
            marked[(node, under, marker)] = result = native.Count == 0 ? node : native.Aggregate(marker == MarkerFrames.None ? caller : tree.Child(caller, marker), tree.Child);
        }
        return result;
    }
}
