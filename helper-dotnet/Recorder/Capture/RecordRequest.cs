using System.Diagnostics.Tracing;
using System.Text.Json.Nodes;
using Dotflame.Decoder.Capture.Before;
using Dotflame.Decoder.Capture.Slicing;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture;

/// <summary>What to record. The trace grows in <paramref name="Draft"/>, and moves to <paramref name="File"/> once it is whole.</summary>
internal sealed record RecordRequest(int Pid, string Draft, string File, bool Overwrite, int BufferMb, bool IsLaunched, EventPipeProvider[] Providers)
{
    public const string Runtime = "Microsoft-Windows-DotNETRuntime";
    public const long JitKeyword = 0x10;

    /// <summary>An address to reach the runtime at. The process id is then 0.</summary>
    public string? Port { get; init; }

    /// <summary>"heap-attach", "heap-dump", "heap-events" or "dump", where that is taken in place of a trace. "draft" only moves one that is whole, and "broken" mends it first.</summary>
    public string? Takes { get; init; }
    public int? MaxPauseMs { get; init; }
    public bool WantsRundown { get; init; }
    public bool ResumesRuntime { get; init; }
    public StoppingEvent? StoppingEvent { get; init; }

    /// <summary>Whether the events go through the <see cref="Redactor"/>.</summary>
    public bool Redacts { get; init; }

    /// <summary>Whether to list the methods at the start, which names them after a crash.</summary>
    public bool WantsEarlyRundown { get; init; }

    /// <summary>"auto", or the name of a sampler. Null leaves sampling to the providers.</summary>
    public string? Sampler { get; init; }

    /// <summary>Of the time, for which the runtime's sampler may stop the program. Null is no limit.</summary>
    public double? SamplerShare { get; init; }

    /// <summary>These are recorded beside the providers. They start in this order, and end in the opposite one.</summary>
    public CostlyEvents[] Costly { get; init; } = [];

    /// <summary>With this the recording is armed: it keeps only so much until the trigger fires.</summary>
    public (long Ms, long Bytes)? Kept { get; init; }
    public Trigger Trigger { get; init; } = new();

    /// <summary>The resident size is divided with the help of the runtime's counters, and so is recorded with them.</summary>
    public bool WantsMemory => Providers.Any(provider => provider.Name.Equals("System.Runtime", StringComparison.OrdinalIgnoreCase));

    /// <summary>For each session but the recording's own.</summary>
    public int SliceBufferMb => Math.Max(1, BufferMb / 8);

    /// <summary>The level at which compiled methods are recorded as they load, or null if they are not.</summary>
    public EventLevel? MethodLoadLevel => Providers
        .FirstOrDefault(provider => provider.Name.Equals(Runtime, StringComparison.OrdinalIgnoreCase)
            && provider.EventLevel is EventLevel.LogAlways or >= EventLevel.Informational && (provider.Keywords & JitKeyword) != 0)
        ?.EventLevel;

    public static RecordRequest From(JsonNode json) => new(
        (int)json["pid"]!,
        (string)json["draft"]!,
        (string)json["file"]!,
        (bool)json["overwrite"]!,
        (int)json["bufferMb"]!,
        (bool)json["isLaunched"]!,
        [.. json["providers"]!.AsArray().Select(provider => ProviderFrom(provider!))])
    {
        Port = (string?)json["port"],
        Takes = (string?)json["takes"],
        MaxPauseMs = (int?)json["maxPauseMs"],
        WantsRundown = (bool?)json["rundown"] ?? true,
        ResumesRuntime = (bool?)json["resumeRuntime"] ?? true,
        StoppingEvent = json["stoppingEvent"] is JsonNode stopping ? StoppingEvent.From(stopping) : null,
        Redacts = (bool?)json["redacts"] ?? false,
        WantsEarlyRundown = (bool?)json["earlyRundown"] ?? true,
        Kept = json["kept"] is JsonNode kept ? ((long)kept["ms"]!, (long)kept["bytes"]!) : null,
        Sampler = (string?)json["sampler"],
        SamplerShare = (double?)json["samplerShare"],
        Costly = [.. json["costly"]?.AsArray().Select(each => CostlyEvents.From(each!)) ?? []],
    };

    public static EventPipeProvider ProviderFrom(JsonNode json) => new(
        (string)json["name"]!,
        (EventLevel)(int)json["level"]!,
        Convert.ToInt64((string)json["keywords"]!, 16),
        json["arguments"]?.AsObject().ToDictionary(pair => pair.Key, pair => (string)pair.Value!),
        json["skippedEvents"] is JsonArray ids ? new EventPipeProviderEventFilter(false, [.. ids.Select(id => (uint)id!)]) : null);
}
