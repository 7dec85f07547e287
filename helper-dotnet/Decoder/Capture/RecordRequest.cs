using System.Diagnostics.Tracing;
using System.Text.Json.Nodes;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture;

/// <summary>What to record. The trace grows in <paramref name="Draft"/>, and moves to <paramref name="File"/> once it is whole.</summary>
internal sealed record RecordRequest(int Pid, string Draft, string File, bool Overwrite, int BufferMb, bool IsLaunched, EventPipeProvider[] Providers)
{
    public static RecordRequest From(JsonNode json) => new(
        (int)json["pid"]!,
        (string)json["draft"]!,
        (string)json["file"]!,
        (bool)json["overwrite"]!,
        (int)json["bufferMb"]!,
        (bool)json["isLaunched"]!,
        [.. json["providers"]!.AsArray().Select(provider => ProviderFrom(provider!))]);

    private static EventPipeProvider ProviderFrom(JsonNode json) => new(
        (string)json["name"]!,
        (EventLevel)(int)json["level"]!,
        Convert.ToInt64((string)json["keywords"]!, 16),
        json["arguments"]?.AsObject().ToDictionary(pair => pair.Key, pair => (string)pair.Value!));
}
