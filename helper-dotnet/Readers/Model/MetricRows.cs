namespace Dotflame.Decoder.Model;

/// <summary>One metric's own weights, as parallel columns. Times stay empty where the source has none, and only samples have a type.</summary>
internal sealed class MetricRows
{
    public List<int> Node { get; } = [];
    public List<int> Thread { get; } = [];
    public List<double> Weight { get; } = [];
    public List<uint> Count { get; } = [];

    public bool HasTimes { get; set; }
    public List<double> StartMs { get; } = [];
    public List<byte> SampleType { get; } = [];

    public int Length => Node.Count;

    public void Reserve(int rows) => Node.Capacity = Thread.Capacity = Weight.Capacity = Count.Capacity = rows;

    public int Add(int node, int thread, double weight, uint count)
    {
        Limits.Check(Length + 1L, Limits.Rows, "rows of samples");
        Node.Add(node);
        Thread.Add(thread);
        Weight.Add(weight);
        Count.Add(count);
        return Length - 1;
    }

    public void Accumulate(int row, double weight, uint count)
    {
        Weight[row] += weight;
        Count[row] = (uint)Math.Min((ulong)Count[row] + count, uint.MaxValue);
    }
}
