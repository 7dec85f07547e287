namespace Cases.Regression;

internal sealed class Oversubscribed : ScriptedCase
{
    public override Truth Truth => new("Four busy threads share each core, so each mostly waits for one.", ["Cpu.Burn"]);

    protected override void Run()
    {
        int workers = 4 * Environment.ProcessorCount;
        Func<bool> isDue = Cpu.For(1500);
        using var finished = new CountdownEvent(workers);
        for (int number = 1; number <= workers; number++)
        {
            Threads.Start($"Worker {number}", () => Compute(isDue, finished));
        }
        finished.Wait();
    }

    private static void Compute(Func<bool> isDue, CountdownEvent finished)
    {
        while (isDue())
        {
            Cpu.Burn(5);
        }
        finished.Signal();
        // A thread's clock ends with the thread.
        Thread.Sleep(Timeout.Infinite);
    }
}
