using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.NetTrace;

/// <summary>The trace's processes and threads. Before version 6 there is one process.</summary>
internal sealed class ProcessTable
{
    private readonly Dictionary<ulong, TraceProcess> current = [];
    private readonly List<TraceProcess> all = [];
    private readonly List<TraceThread> listed = [];
    private List<TraceProcess> shown = [];

    public IReadOnlyList<TraceProcess> All => all;
    public List<TraceThread> Threads { get; } = [];
    public IReadOnlyList<TraceThread> Listed => listed;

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

    /// <summary>Adds the listed threads, and the details of the one process or of each of several.</summary>
    public void Describe(Profile profile, TraceHeader header, Dictionary<TraceProcess, List<ExceptionMessage>> exceptionMessages)
    {
        shown = [.. listed.Select(thread => thread.Process).Union(all.Where(process => process.Reports is not null))];
        listed.ForEach(thread => profile.Threads.Add(Describe(thread, sayProcess: shown.Count > 1)));
        RuntimeEvents ReportsOf(TraceProcess? process) =>
            (process?.Reports ?? new(header)).Finish() with { ExceptionMessages = (process is null ? null : exceptionMessages.GetValueOrDefault(process)) ?? [] };
        if (shown.Count > 1)
        {
            profile.Processes.AddRange(shown.Select(process => new ProfileProcess(
                IdOf(process), NameOf(process), process.CommandLine, process.Runtime, process.IsDotNet || process.Methods.HasMethods,
                ReportsOf(process), process.Reports?.Measured.Finish() ?? [], process.Warnings)));
            return;
        }
        TraceProcess? only = shown.FirstOrDefault() ?? (all.Count == 1 ? all[0] : null);
        Description description = profile.Description;
        description.ProcessId = only?.Id is > 0 and < uint.MaxValue ? (uint)only.Id : header.ProcessId;
        (description.ProcessName, description.CommandLine) = (only?.Name, only?.CommandLine);
        (description.Runtime, description.Os) = (only?.Runtime, only?.Os);
        (profile.Runtime, profile.Measured) = (ReportsOf(only), only?.Reports?.Measured.Finish() ?? []);
        profile.Warnings.AddRange(only?.Warnings ?? []);
    }

    /// <summary>The places of threads in a profile that has been described. Those that it lacks are appended, so no id changes.</summary>
    public int[] Place(Profile profile, IEnumerable<TraceThread> threads)
    {
        HashSet<TraceProcess> known = [.. shown.Count > 0 ? shown : all];
        var places = new Dictionary<string, int>();
        foreach ((int place, ProfileThread thread) in profile.Threads.Index())
        {
            places[thread.Id] = place;
        }
        return [.. threads.Select(thread =>
        {
            ProfileThread described = Describe(thread, sayProcess: known.Count > 1 || !known.Contains(thread.Process));
            if (places.TryAdd(described.Id, profile.Threads.Count))
            {
                profile.Threads.Add(described);
            }
            return places[described.Id];
        })];
    }

    private static string IdOf(TraceProcess process) => process.Generation == 1 ? process.Id.ToString() : $"{process.Id}.{process.Generation}";

    private static string NameOf(TraceProcess process) => process.Name ?? ProgramName.FromCommandLine(process.CommandLine ?? "") ?? "Process";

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
        string owner = $"{NameOf(process)} ({IdOf(process)})";
        return new ProfileThread($"{IdOf(process)}/{id}", thread.Name.Length == 0 ? owner : $"{owner}: {thread.Name}", role);
    }

    private TraceThread AddThread(TraceProcess process, ulong threadId)
    {
        Limits.Check(Threads.Count + 1L, Limits.Threads, "threads");
        Threads.Add(process.AddThread(threadId, Threads.Count));
        return Threads[^1];
    }

    private TraceProcess Add(ulong id, int generation)
    {
        Limits.Check(all.Count + 1L, Limits.Processes, "processes");
        all.Add(current[id] = new TraceProcess(id, generation));
        return all[^1];
    }
}
