namespace Dotflame.Decoder.Model;

/// <summary>What every format is decoded into.</summary>
internal sealed class Profile(string format)
{
    public Description Description { get; } = new(format);
    public List<ProfileThread> Threads { get; } = [];

    /// <summary>Empty unless there are several. A thread's id then begins with its process's and a slash.</summary>
    public List<ProfileProcess> Processes { get; } = [];
    public FunctionTable Functions { get; } = new();
    public SourceTable Sources { get; } = new();
    public List<Warning> Warnings { get; } = [];

    /// <summary>Its frames are indexes into <see cref="Functions"/>.</summary>
    public CallTree Tree { get; } = new();
    public MetricRows Time { get; } = new();

    /// <summary>The other metrics that have rows, on the same tree and threads.</summary>
    public List<(MetricInfo Info, MetricRows Rows)> OtherMetrics { get; } = [];
    public RuntimeEvents? Runtime { get; set; }
    public ClockRows? Clocks { get; set; }
    public MemoryLedger? Memory { get; set; }
    public Stacks.StackReport? Stacks { get; set; }
    public Heap.HeapFacts? HeapFacts { get; set; }
    public List<ColumnTable> Tables { get; } = [];
    public List<string> SpanNames { get; } = [];

    /// <summary>What the trace lacks for the views of requests and awaits.</summary>
    public List<Warning> SpanGaps { get; } = [];
    public List<Iteration> Measured { get; set; } = [];

    /// <summary>Null unless every event was listed.</summary>
    public List<(string Provider, string Name)>? EventTypes { get; set; }
}

internal sealed record ProfileThread(string Id, string Name, string? Role, string? SystemName = null, string? SystemKind = null);

internal sealed record ProfileProcess(string Id, string Name, string? CommandLine, string? Runtime, bool IsDotNet, RuntimeEvents Reports, List<Iteration> Measured, List<Warning> Warnings);

/// <summary>A run is whole if it was recorded from the program's start to its own end.</summary>
internal sealed record ProgramRun(string? Version, string? Commit, bool IsWhole, double? Speed, double? StolenShare)
{
    public const int LongestVersion = 200;
}

internal sealed record Warning(string Code, string Message);

/// <summary>Null means that the snapshot does not say.</summary>
internal sealed class Description(string format)
{
    public string Format { get; } = format;
    public string PayloadType { get; set; } = "sampling";
    public string Counts => PayloadType == "tracing" ? "calls" : "samples";
    public string? Program => CommandLine is null ? ProcessName : ProgramName.FromCommandLine(CommandLine);
    public string? Sampler { get; set; }
    public string? ProcessName { get; set; }
    public string? CommandLine { get; set; }
    public string? Runtime { get; set; }
    public string? Os { get; set; }
    public uint? ProcessId { get; set; }
    public DateTime? StartedAt { get; set; }
    public double? DurationMs { get; set; }
    public double? CpuLimit { get; set; }
    public double? AwaitsShare { get; set; }
    public (double AtMs, string Cause)? Mark { get; set; }
    public ProgramRun? Run { get; set; }
    public int? StackCap { get; set; }
    public uint? CoreCount { get; set => field = value is > 0 and <= Limits.Cores ? value : null; }
    public List<string> DebugModules { get; set; } = [];
}
