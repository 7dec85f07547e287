namespace Cases.Regression;

/// <summary>A consumer that is parked on a semaphore between rare, short jobs.</summary>
internal sealed class Signal : ScriptedCase
{
    private readonly SemaphoreSlim jobs = new(0);

    public override Truth Truth => Truth.Healthy;

    protected override void Run()
    {
        Threads.Start("Consumer", Consume);
        for (int job = 0; job < 20; job++)
        {
            Thread.Sleep(100);
            jobs.Release();
        }
    }

    private void Consume()
    {
        while (true)
        {
            NextJob();
            Cpu.Burn(2);
        }
    }

    private void NextJob() => jobs.Wait();
}
