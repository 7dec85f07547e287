using System.Text.Json.Nodes;

namespace Cases.Regression;

internal sealed class Burst : ScriptedCase
{
    private long items;

    public override Truth Truth => new(
        "Tiny work items are handed to the pool one at a time, so the processor time goes into spinning between them.",
        ["Burst.HandOver", "Burst.Run", "LowLevelLifoSemaphore.Wait"]);

    protected override void Run()
    {
        using var done = new SemaphoreSlim(0);
        for (Func<bool> isDue = Cpu.For(1500); isDue(); items++)
        {
            HandOver(done);
        }
    }

    protected override JsonObject Facts() => new() { ["items"] = items };

    private static void HandOver(SemaphoreSlim done)
    {
        ThreadPool.UnsafeQueueUserWorkItem(semaphore => semaphore.Release(), done, preferLocal: false);
        done.Wait();
    }
}
