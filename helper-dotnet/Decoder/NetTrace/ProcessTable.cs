using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.NetTrace;

/// <summary>The trace's processes and threads. Before version 6 there is one process.</summary>
internal sealed class ProcessTable
{
    private readonly Dictionary<ulong, TraceProcess> current = [];
    private readonly List<TraceProcess> all = [];
    private readonly List<TraceThread> listed = [];
    private int threadCount;

    public IReadOnlyList<TraceProcess> All => all;

    public TraceProcess Process(ulong id) => current.GetValueOrDefault(id) ?? Add(id, generation: 1);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public TraceThread Thread(TraceProcess process, ulong threadId) => process.FindThread(threadId) ?? AddThread(process, threadId);

    /// <summary>A process that starts under the id of one that has exited shares nothing with it.</summary>
    public TraceProcess Start(TraceProcess holderOfId)
    {
        holderOfId.IsReplaced = holderOfId.HasExited;
        return holderOfId.IsReplaced ? Add(holderOfId.Id, holderOfId.Generation + 1) : holderOfId;
    }

    /// <summary>The thread's index in the profile, which lists only threads that have rows.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int List(TraceThread thread)
    {
        if (thread.ProfileIndex < 0)
        {
            thread.ProfileIndex = listed.Count;
            listed.Add(thread);
        }
        return thread.ProfileIndex;
    }

    /// <summary>Adds the listed threads, and the process's details if the profile is about one process.</summary>
    public void Describe(Profile profile, uint? headerProcessId)
    {
        var shown = new HashSet<TraceProcess>();
        listed.ForEach(thread => shown.Add(thread.Process));
        listed.ForEach(thread => profile.Threads.Add(Describe(thread, sayProcess: shown.Count > 1)));

        Description description = profile.Description;
        description.ProcessId = shown.Count > 1 ? null : headerProcessId;
        if (shown.Count == 1 || all.Count == 1)
        {
            TraceProcess only = listed.Count > 0 ? listed[0].Process : all[0];
            description.ProcessId = only.Id is > 0 and <= uint.MaxValue ? (uint)only.Id : headerProcessId;
            (description.ProcessName, description.CommandLine) = (only.Name, only.CommandLine);
            (description.Runtime, description.Os) = (only.Runtime, only.Os);
        }
    }

    /// <summary>The places of threads in a profile that has been described. Those that it lacks are appended, so no id changes.</summary>
    public int[] Place(Profile profile, IEnumerable<TraceThread> threads)
    {
        HashSet<TraceProcess> shown = [.. listed.Count > 0 ? listed.Select(thread => thread.Process) : all];
        var places = new Dictionary<string, int>();
        foreach ((int place, ProfileThread thread) in profile.Threads.Index())
        {
            places[thread.Id] = place;
        }
        return [.. threads.Select(thread =>
        {
            ProfileThread described = Describe(thread, sayProcess: shown.Count > 1 || !shown.Contains(thread.Process));
            if (places.TryAdd(described.Id, profile.Threads.Count))
            {
                profile.Threads.Add(described);
            }
            return places[described.Id];
        })];
    }

    private static ProfileThread Describe(TraceThread thread, bool sayProcess)
    {
        TraceProcess process = thread.Process;
        string id = thread.Id >= TraceThread.NoOsId ? $"#{thread.Id - TraceThread.NoOsId}" : thread.Id.ToString();
        // On Linux the first thread has the process's id; other systems give no hint.
        string? role = thread.Id == process.Id && process.Id != 0 ? "main" : null;
        if (!sayProcess)
        {
            return new ProfileThread(id, thread.Name, role);
        }
        string processId = process.Generation == 1 ? process.Id.ToString() : $"{process.Id}.{process.Generation}";
        string owner = $"{process.Name ?? ProgramName.FromCommandLine(process.CommandLine ?? "") ?? "Process"} ({processId})";
        return new ProfileThread($"{processId}/{id}", thread.Name.Length == 0 ? owner : $"{owner}: {thread.Name}", role);
    }

    private TraceThread AddThread(TraceProcess process, ulong threadId)
    {
        Limits.Check(++threadCount, Limits.Threads, "threads");
        return process.AddThread(threadId);
    }

    private TraceProcess Add(ulong id, int generation)
    {
        Limits.Check(all.Count + 1L, Limits.Processes, "processes");
        all.Add(current[id] = new TraceProcess(id, generation));
        return all[^1];
    }
}
