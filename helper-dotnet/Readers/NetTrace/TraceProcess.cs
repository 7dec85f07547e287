using System.Runtime.CompilerServices;
using Dotflame.Decoder.NetTrace.Events;

namespace Dotflame.Decoder.NetTrace;

internal sealed class TraceThread(TraceProcess process, ulong id, int number)
{
    /// <summary>Set in the id of a thread that the file knows only by its index.</summary>
    public const ulong NoOsId = 1UL << 63;

    public SuspensionState Suspension;

    public TraceProcess Process { get; } = process;
    public ulong Id { get; } = id;

    /// <summary>Its place among all of the trace's threads.</summary>
    public int Number { get; } = number;
    public string Name { get; set; } = "";
    public StackTable.Trail Trail { get; } = new();

    /// <summary>Its place in the profile's threads, or -1 while it has no rows.</summary>
    public int ProfileIndex { get; set; } = -1;
}

/// <summary>One process's threads and all that gives its addresses a meaning.</summary>
internal sealed class TraceProcess(ulong id, int generation)
{
    private readonly IndexTable threadIds = new(Limits.Threads, "threads");
    private readonly List<TraceThread> threads = [];

    public ulong Id { get; } = id;

    /// <summary>1, or more where earlier processes had the same id.</summary>
    public int Generation { get; } = generation;
    public bool HasExited { get; set; }
    public bool IsReplaced { get; set; }
    public string? Name { get; set; }
    public string? CommandLine { get; set; }
    public string? Runtime { get; set; }
    public string? Os { get; set; }
    public bool IsDotNet { get; set; }

    /// <summary>Set where it may differ from the trace's, as for a 32-bit program on 64-bit Windows.</summary>
    public int? PointerBytes { get; set; }

    /// <summary>Null until its runtime reports something.</summary>
    public RuntimeCollector? Reports { get; set; }
    public List<Warning> Warnings { get; } = [];
    public CodeAddresses Addresses { get; } = new();
    public MethodMap Methods { get; } = new();

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public TraceThread? FindThread(ulong threadId) => threadIds.Find(threadId) is >= 0 and int index ? threads[index] : null;

    public TraceThread AddThread(ulong threadId, int number)
    {
        threadIds.Intern(threadId);
        threads.Add(new TraceThread(this, threadId, number));
        return threads[^1];
    }
}
