using System.Text.Json.Nodes;

namespace Cases.Regression;

internal sealed class Finalizer : ScriptedCase
{
    private int created;

    public override Truth Truth => new("A finalizer takes 20 ms, so the objects that await it pile up.", ["SlowHandle.Finalize"]);

    public SlowHandle? Latest { get; private set; }

    protected override void Run()
    {
        for (Func<bool> isDue = Cpu.For(1500); isDue();)
        {
            for (int handle = 0; handle < 200; handle++, created++)
            {
                Latest = new SlowHandle();
            }
            Cpu.Burn(5);
            GC.Collect(0);
            Thread.Sleep(45);
        }
    }

    protected override JsonObject Facts() => new() { ["created"] = created, ["finalized"] = SlowHandle.Finalized };

    /// <summary>The runtime may wait for the finalizer thread as it shuts down.</summary>
    protected override void End() => SlowHandle.IsSlow = false;
}

internal sealed class SlowHandle
{
    ~SlowHandle()
    {
        if (IsSlow)
        {
            Thread.Sleep(20);
        }
        Finalized++;
    }

    public static bool IsSlow { get; set; } = true;

    public static int Finalized { get; private set; }
}
