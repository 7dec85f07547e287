using System.Text.Json;
using System.Text.Json.Serialization;

namespace Dotflame.Decoder.Stacks;

/// <summary>What a process was doing at one moment, and who waited for whom. The server finds the cycles.</summary>
internal sealed record StackReport(List<ThreadStack> Threads, List<AwaitChain> Awaiting, List<ResourceRow> Resources)
{
    /// <summary>Only a dump's own report has it, since the server knows which source it asked for.</summary>
    public string? Source { get; init; }
    public string? Runtime { get; init; }
    public double? PauseMs { get; init; }
    public Crash? Crash { get; init; }
    public List<FailedTask>? Failures { get; init; }

    public AwaitsGap? Gap { get; init; }

    /// <summary>The figures, where the gap is for lack of room.</summary>
    public string? Room { get; init; }
    public List<Warning>? Warnings { get; init; }

    [JsonIgnore]
    public IEnumerable<Stacked> Stacks => [.. Threads, .. Awaiting, .. Failures ?? [], .. Crash?.Exceptions ?? []];

    /// <summary>For a profile, whose nodes are numbered anew as it is written.</summary>
    public void Write(Utf8JsonWriter json, int[]? positions = null)
    {
        foreach (Stacked stack in Stacks)
        {
            stack.Node = stack.Node is int node ? positions?[node] : null;
        }
        json.WritePropertyName("stacks");
        JsonSerializer.Serialize(json, this, StackReportJson.Default.StackReport);
    }
}

/// <summary>Why pending methods may be missing: the copy was cut short by the pause's limit or the room, a collection was under way, or the search took too long.</summary>
[JsonConverter(typeof(JsonStringEnumConverter<AwaitsGap>))]
internal enum AwaitsGap { Pause, Room, Collection, Search }

/// <summary>Frames are `module!Type.Method(arguments)`, innermost first. In a profile a node of its tree stands for them.</summary>
internal abstract record Stacked
{
    public required List<string>? Frames { get; set; }
    public int? Node { get; set; }

    /// <summary>Of the innermost frame with source.</summary>
    [JsonIgnore]
    public StackPlace? Place { get; init; }
    public string? File => Place is null ? null : ProgramName.FileName(Place.Point.File!.Path);
    public int? Line => Place?.Point.Line;
}

/// <summary>A thread that is not in managed code waits, or works in native code.</summary>
internal sealed record ThreadStack(long Id, string Name, bool IsInManagedCode, Wait? Wait = null) : Stacked;

/// <summary>Async methods that await one another, and the type of what the innermost awaits.</summary>
internal sealed record AwaitChain(int Count, string Awaits, bool? IsReady, Wait? Wait) : Stacked;

// The server's contract/schemas/stacks.ts explains the fields of these.
internal sealed record Wait(int Resource, bool HasTimeout);

internal sealed record ResourceRow(string Kind, string Type, string? Name, List<long> Threads, List<int> Chains, string Needs, bool IsInferred, List<string>? InferredFrom);

internal sealed record FailedTask(int Count, string Type, string? Service, string Address) : Stacked;

internal sealed record Crash(long Thread, string? Signal, List<CrashException> Exceptions);

internal sealed record CrashException(string Type, string Address) : Stacked;

/// <summary>Its message says why one way to read a process does not work, and goes into a sentence.</summary>
internal sealed class StacksException(string message) : Exception(message);

[JsonSourceGenerationOptions(PropertyNamingPolicy = JsonKnownNamingPolicy.CamelCase, DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull)]
[JsonSerializable(typeof(StackReport))]
internal sealed partial class StackReportJson : JsonSerializerContext;
