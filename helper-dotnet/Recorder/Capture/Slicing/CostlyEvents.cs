using System.Text.Json.Nodes;
using Microsoft.Diagnostics.NETCore.Client;

namespace Dotflame.Decoder.Capture.Slicing;

/// <summary>Events that a program can write so often that they slow it. server/capture/costly-events.ts says what the fields mean.</summary>
internal sealed record CostlyEvents(string Name, EventPipeProvider[] Providers, uint[]? KeptEvents, double? Share, long EventNs, double[] SliceSeconds, string? Within)
{
    public static CostlyEvents From(JsonNode json) => new(
        (string)json["name"]!,
        [.. json["providers"]!.AsArray().Select(provider => RecordRequest.ProviderFrom(provider!))],
        json["keptEvents"]?.AsArray().Select(id => (uint)id!).ToArray(),
        (double?)json["share"],
        (long)json["eventNs"]!,
        [.. json["sliceSeconds"]!.AsArray().Select(seconds => (double)seconds!)],
        (string?)json["within"]);
}
