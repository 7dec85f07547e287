using System.Text.Json.Nodes;

namespace Cases.Regression;

internal sealed class Mix : ScriptedCase
{
    private long smallBytes;
    private long bufferBytes;

    public override Truth Truth => new(
        "Small objects and buffers are allocated in turn, 240 MB of each.",
        ["Mix.MakeSmall", "Mix.MakeBuffer"],
        Truth.GcPressure);

    /// <summary>An object that is stored cannot be put on the stack.</summary>
    public object? Latest { get; private set; }

    protected override void Run()
    {
        for (int round = 0; round < 10_000; round++)
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            MakeSmall();
            long between = GC.GetAllocatedBytesForCurrentThread();
            MakeBuffer();
            smallBytes += between - before;
            bufferBytes += GC.GetAllocatedBytesForCurrentThread() - between;
        }
    }

    protected override JsonObject Facts() => new()
    {
        ["smallBytes"] = smallBytes,
        ["bufferBytes"] = bufferBytes,
        ["collections"] = GC.CollectionCount(0),
        ["pauseMs"] = GC.GetTotalPauseDuration().TotalMilliseconds,
    };

    private void MakeSmall()
    {
        for (int index = 0; index < 1000; index++)
        {
            Latest = new Small(index);
        }
    }

    private void MakeBuffer() => Latest = new byte[23_976];
}

internal sealed record Small(long Value);
