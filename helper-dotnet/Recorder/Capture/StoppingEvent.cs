using System.Globalization;
using System.Text.Json.Nodes;
using Microsoft.Diagnostics.Tracing;

namespace Dotflame.Decoder.Capture;

/// <summary>
/// The event that ends a recording. The runtime's events come without names or fields, and dotnet-trace's users know
/// them as TraceEvent spells them, so that library reads the trace here.
/// </summary>
internal sealed record StoppingEvent(string Provider, string? Name, Dictionary<string, string> Payload)
{
    public static StoppingEvent From(JsonNode json) => new(
        (string)json["provider"]!,
        (string?)json["name"],
        json["payload"]!.AsObject().ToDictionary(pair => pair.Key, pair => (string)pair.Value!));

    /// <summary>The events are matched after the redactor has had them, so such a field would be waited for in vain.</summary>
    public string? RedactedField => Payload.FirstOrDefault(pair => SensitiveFields.Removes(pair.Key, pair.Value)).Key;

    /// <summary>Follows the trace as it grows, and reports once: that the event came, or why it never will.</summary>
    public Task WatchAsync(string path, Action<JsonObject> report, CancellationToken ended) => Task.Factory.StartNew(() =>
    {
        try
        {
            Watch(path, report, ended);
        }
        catch (Exception error)
        {
            if (!ended.IsCancellationRequested)
            {
                report(Problem($"the trace could not be followed ({error.GetType().Name})"));
            }
        }
    }, TaskCreationOptions.LongRunning);

    private static JsonObject Problem(string cause) => new() { ["warning"] = $"The stopping event cannot stop this recording, since {cause}." };

    /// <summary>Case is ignored, since dotnet-trace's own example spells MethodNamespace as MethodNameSpace.</summary>
    private static int IndexOf(TraceEvent current, string field) =>
        Array.FindIndex(current.PayloadNames, name => name.Equals(field, StringComparison.OrdinalIgnoreCase));

    private void Watch(string path, Action<JsonObject> report, CancellationToken ended)
    {
        using var answered = CancellationTokenSource.CreateLinkedTokenSource(ended);
        using var trace = new GrowingFile(path, answered.Token);
        using var source = new EventPipeEventSource(trace);
        void Inspect(TraceEvent current)
        {
            if (!answered.IsCancellationRequested && Judge(current) is JsonObject answer)
            {
                report(answer);
                answered.Cancel();
            }
        }
        source.Clr.All += Inspect;
        source.Dynamic.All += Inspect;
        try
        {
            source.Process();
        }
        catch (OperationCanceledException)
        {
            // Nothing more is wanted of the trace.
        }
    }

    private JsonObject? Judge(TraceEvent current)
    {
        if (current.ProviderName != Provider || (Name is not null && current.EventName != Name))
        {
            return null;
        }
        if (Payload.Keys.FirstOrDefault(field => IndexOf(current, field) < 0) is string missing)
        {
            return Problem($"{Name} has no field {missing} (it has: {string.Join(", ", current.PayloadNames)})");
        }
        bool matches = Payload.All(pair => Convert.ToString(current.PayloadValue(IndexOf(current, pair.Key)), CultureInfo.InvariantCulture) == pair.Value);
        return matches ? new JsonObject { ["sawStoppingEvent"] = true } : null;
    }
}
