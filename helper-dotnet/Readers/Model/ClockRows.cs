namespace Dotflame.Decoder.Model;

/// <summary>The columns of the dataset's clocks. An optional one is empty where the system does not tell.</summary>
internal sealed class ClockRows
{
    public List<double> TimeMs { get; } = [];
    public List<double> ProcessMs { get; } = [];
    public List<double> ThrottledMs { get; } = [];

    public List<int> Thread { get; } = [];
    public List<int> Interval { get; } = [];
    public List<double> CpuMs { get; } = [];
    public List<double> RunQueueMs { get; } = [];
}
