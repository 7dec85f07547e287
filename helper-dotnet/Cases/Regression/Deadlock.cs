using System.Text.Json.Nodes;

namespace Cases.Regression;

internal sealed class Deadlock : ScriptedCase
{
    private readonly object stock = new();
    private readonly object orders = new();
    private readonly Barrier bothHoldOne = new(2);
    private int stuckThreads;

    public override Truth Truth => new("Two threads take two locks in opposite orders, and never move again.", ["Deadlock.Reserve", "Deadlock.Restock"]);

    protected override void Run()
    {
        Thread[] threads = [Threads.Start("Reserve", Reserve), Threads.Start("Restock", Restock)];
        Thread.Sleep(3000);
        stuckThreads = threads.Count(thread => thread.IsAlive);
    }

    protected override JsonObject Facts() => new() { ["stuckThreads"] = stuckThreads };

    private void Reserve()
    {
        lock (orders)
        {
            bothHoldOne.SignalAndWait();
            lock (stock)
            {
                Cpu.Burn(1);
            }
        }
    }

    private void Restock()
    {
        lock (stock)
        {
            bothHoldOne.SignalAndWait();
            lock (orders)
            {
                Cpu.Burn(1);
            }
        }
    }
}
