namespace Dotflame.Decoder.Model;

/// <summary>Describes a metric to the server, which has no list of them. The fields are those of its MetricInfo.</summary>
internal sealed record MetricInfo(string Id, string Label, string Unit, string PprofType)
{
    public string Counts { get; init; } = "events";
    public bool EndsInType { get; init; }
    public bool FoldsThrowHelpers { get; init; }
    public bool TimesWaits { get; init; }
    public bool IsEstimate { get; init; }
}
