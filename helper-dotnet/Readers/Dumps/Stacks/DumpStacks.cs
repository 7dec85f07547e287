using Dotflame.Decoder.Dumps;
using Dotflame.Decoder.Lines;

namespace Dotflame.Decoder.Stacks;

/// <summary>Puts a dump's threads, pending async methods, waits and crash into its profile.</summary>
internal static class DumpStacks
{
    public static void AddTo(Profile profile, Dump dump, HeapCursor cursor, InputFile file)
    {
        var places = new StackPlaces(new(dump.Runtime, profile.Sources));
        StackReport report = RuntimeReader.Read(dump.Runtime, cursor, places) with { Crash = CrashReader.Read(dump.Runtime, file, places) };
        profile.Warnings.AddRange(report.Warnings ?? []);
        if ((report.Gap is not null || cursor.UnreadBytes > 0) && !profile.Warnings.Any(warning => warning.Code == "no-heap"))
        {
            profile.Warnings.Add(new("awaits-incomplete", "Not all of the heap could be searched, so pending async methods, and the deadlocks through them, may be missing."));
        }
        // A method has one place, and that of a crash comes last. The heap has the method too, if a delegate calls it.
        foreach (Stacked stack in report.Stacks.Where(stack => stack.Place is not null))
        {
            (int frame, LinePoint point) = stack.Place!;
            int method = FunctionOf(stack.Frames![frame], profile.Functions);
            Array.ForEach([method, profile.Functions.Find(profile.Functions.All[method] with { Kind = FunctionKind.Field }) ?? method], function => profile.Sources.AddPlace(function, point.File!, point.Line, point.EndLine));
        }
        profile.Sources.AddTo(profile);
        foreach (Stacked stack in report.Stacks)
        {
            (stack.Node, stack.Frames) = (Enumerable.Reverse(stack.Frames!).Aggregate(0, (node, frame) => profile.Tree.Child(node, FunctionOf(frame, profile.Functions))), null);
        }
        (MetricRows threads, MetricRows pending) = (new(), new());
        foreach (ThreadStack thread in report.Threads)
        {
            if (thread.Node is > 0 and int node)
            {
                threads.Add(node, profile.Threads.Count, 1, 1);
            }
            profile.Threads.Add(new ProfileThread($"{thread.Id}", thread.Name, null));
        }
        report.Awaiting.ForEach(chain => pending.Add(chain.Node!.Value, profile.Threads.Count, chain.Count, (uint)chain.Count));
        profile.Threads.Add(new ProfileThread("async", "Pending async methods", null));
        profile.OtherMetrics.Add((new MetricInfo("threads", "Threads", "count", "threads") { Counts = "none" }, threads));
        profile.OtherMetrics.Add((new MetricInfo("pending", "Pending calls", "count", "pending") { Counts = "none" }, pending));
        profile.Stacks = report with { Source = "dump", Runtime = null, Gap = null, Warnings = null };
    }

    private static int FunctionOf(string frame, FunctionTable functions)
    {
        int name = frame.IndexOf('!') + 1, signature = frame.IndexOf('(', name) is > 0 and int open ? open : frame.Length;
        return frame[name..] == "?" ? functions.Unnamed() : functions.Method(frame[..Math.Max(0, name - 1)], frame[name..signature], frame[signature..]);
    }
}
