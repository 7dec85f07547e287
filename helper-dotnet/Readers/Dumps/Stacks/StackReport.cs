using System.Text.Json.Serialization;

namespace Dotflame.Decoder.Stacks;

/// <summary>What a process was doing at one moment. Frames are `module!Type.Method(arguments)`, innermost first.</summary>
internal sealed record StackReport(List<ThreadStack> Threads, List<AwaitChain> Awaiting)
{
    public string? Runtime { get; init; }
    public double? PauseMs { get; init; }

    public AwaitsGap? Gap { get; init; }

    /// <summary>The figures, where the gap is for lack of room.</summary>
    public string? Room { get; init; }

    /// <summary>Methods that the runtime itself suspends have no state machine, and are not found.</summary>
    public bool MayUseRuntimeAsync { get; init; }
}

/// <summary>Why pending methods may be missing: the copy was cut short by the pause's limit or the room, a collection was under way, or the search took too long.</summary>
[JsonConverter(typeof(JsonStringEnumConverter<AwaitsGap>))]
internal enum AwaitsGap { Pause, Room, Collection, Search }

/// <summary>A thread that is not in managed code waits, or works in native code.</summary>
internal sealed record ThreadStack(long Id, string Name, List<string> Frames, bool IsInManagedCode, LockWait? WaitsFor = null);

/// <summary>The number tells the locks of one report apart. A wait with a time-out ends by itself.</summary>
internal sealed record LockWait(int Lock, string Type, long? HeldBy, bool HasTimeout);

/// <summary>Async methods that await one another, and the type of what the innermost awaits.</summary>
internal sealed record AwaitChain(int Count, List<string> Frames, string Awaits);

/// <summary>Its message says why one way to read a process does not work, and goes into a sentence.</summary>
internal sealed class StacksException(string message) : Exception(message);

[JsonSourceGenerationOptions(PropertyNamingPolicy = JsonKnownNamingPolicy.CamelCase, DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull)]
[JsonSerializable(typeof(StackReport))]
internal sealed partial class StackReportJson : JsonSerializerContext;
