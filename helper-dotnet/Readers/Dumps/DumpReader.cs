using Dotflame.Decoder.Stacks;
using Microsoft.Diagnostics.Runtime;
using Microsoft.Diagnostics.Runtime.DataReaders.Implementation;

namespace Dotflame.Decoder.Dumps;

/// <summary>Decodes a dump into its heap and its stacks. No value that the program held goes into the profile.</summary>
internal static class DumpReader
{
    public static Profile Read(InputFile file, Action<double> progress)
    {
        using var dump = new Dump(file);
        var profile = new Profile("dump");
        Describe(profile.Description, dump);
        var cursor = new HeapCursor(dump.Runtime.Heap);
        DumpHeap.AddTo(profile, dump, cursor, progress);
        DumpStacks.AddTo(profile, dump, cursor, file);
        return profile;
    }

    private static void Describe(Description description, Dump dump)
    {
        ProcessInfo process = (dump.Memory as IProcessInfoProvider)?.GetProcessInfo() ?? default;
        description.PayloadType = "stacks";
        description.ProcessName = ProgramOf(dump.Runtime);
        description.ProcessId = dump.Memory.ProcessId > 0 ? (uint)dump.Memory.ProcessId : null;
        (description.Runtime, description.Os) = (Dump.NameOf(dump.Runtime.ClrInfo), Dump.SystemOf(dump.Memory));
        description.StartedAt = process.DumpTimestampUtc;
    }

    /// <summary>The command line may hold secrets. The host loads the program's assembly right after the core library.</summary>
    public static string? ProgramOf(ClrRuntime runtime) => runtime.EnumerateModules().ElementAtOrDefault(1)?.Name is string path ? ProgramName.FileName(path) : null;
}
