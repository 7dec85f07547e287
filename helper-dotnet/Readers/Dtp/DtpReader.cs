namespace Dotflame.Decoder.Dtp;

/// <summary>Decodes a dotTrace sampling or tracing snapshot. Its layout is unpublished: docs/platforms.md says what has been verified.</summary>
internal static class DtpReader
{
    public static Profile Read(InputFile file, Action<double> progress)
    {
        using var container = new DtpContainer();
        container.Load(file);
        var profile = new Profile("dtp");
        ulong ticksPerSecond = new ByteReader(container.Require(SectionType.Frequency).Expect(0).ReadAll()).U64();
        if (ticksPerSecond == 0)
        {
            throw DecodeException.Damaged("its clock has no frequency");
        }

        List<ThreadSection> threads = FindThreads(container);
        long nodeCount = 0;
        foreach (ThreadSection thread in threads)
        {
            nodeCount += thread.NodeCount;
        }
        Limits.Check(nodeCount, Limits.Nodes, "call tree nodes");

        if (!DtpHeader.TryDescribe(container.Find(SectionType.Header), profile))
        {
            profile.Description.PayloadType = threads.TrueForAll(thread => thread.CountsNest()) ? "sampling" : "tracing";
            profile.Warnings.Add(new Warning("unknown-header",
                $"The snapshot's header is not understood: times are verified, but its kind ({profile.Description.PayloadType}) is inferred from the counts; a newer dotflame may read it."));
        }

        using var functions = new FunctionIds(container, profile);
        var merger = new TreeMerger(profile, functions, ticksPerSecond, (int)nodeCount, progress);
        foreach (ThreadSection thread in threads)
        {
            merger.Add(thread);
        }
        profile.Description.DebugModules = functions.DebugModules();
        profile.Sources.AddTo(profile);
        if (threads.Count == 0)
        {
            profile.Warnings.Add(new Warning("no-samples", "The snapshot has no threads; profile again and let the program run before taking the snapshot."));
        }
        return profile;
    }

    /// <summary>Pairs each thread's call tree section with the totals section that follows it.</summary>
    private static List<ThreadSection> FindThreads(DtpContainer container)
    {
        var threads = new List<ThreadSection>();
        Section? tree = null;
        foreach (Section section in container.Sections)
        {
            if (section.Type == SectionType.CallTree && tree is null)
            {
                tree = section.Expect(3);
            }
            else if (section.Type == SectionType.Totals && tree is not null)
            {
                threads.Add(new ThreadSection(tree, section.Expect(1)));
                tree = null;
            }
            else if (section.Type is SectionType.CallTree or SectionType.Totals)
            {
                throw Unpaired();
            }
        }
        return tree is null ? threads : throw Unpaired();
    }

    private static DecodeException Unpaired() => DecodeException.Damaged("call trees and their totals do not come in pairs");
}
