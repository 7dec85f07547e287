using System.Threading.Channels;

namespace Cases.HeldOut;

/// <summary>Samples its sensors on a timer, while a watchdog and an alarm thread have nothing to do.</summary>
internal sealed class GreenhouseMonitor : SteadyCase
{
    private readonly Channel<double> temperatures = Channel.CreateBounded<double>(64);
    private readonly AutoResetEvent overheated = new(false);
    private long lastSampleAt = Environment.TickCount64;

    public override Truth Truth => Truth.Healthy;

    protected override void Run()
    {
        using var housekeeping = new Housekeeping();
        Threads.Start("Alarm", SoundAlarms);
        Threads.Start("Watchdog", WatchSensors);
        Task.WaitAll(SampleAsync(), AverageAsync());
    }

    private async Task SampleAsync()
    {
        using var timer = new PeriodicTimer(TimeSpan.FromMilliseconds(20));
        while (await timer.WaitForNextTickAsync())
        {
            await temperatures.Writer.WriteAsync(20 + (Random.Shared.NextDouble() * 4));
        }
    }

    private async Task AverageAsync()
    {
        var window = new Queue<double>();
        await foreach (double temperature in temperatures.Reader.ReadAllAsync())
        {
            using (Work.Time())
            {
                window.Enqueue(temperature);
                if (window.Count > 100)
                {
                    window.Dequeue();
                }
                if (window.Average() > 35)
                {
                    overheated.Set();
                }
                Volatile.Write(ref lastSampleAt, Environment.TickCount64);
            }
        }
    }

    private void SoundAlarms()
    {
        while (overheated.WaitOne())
        {
            Console.WriteLine("The greenhouse is too hot.");
        }
    }

    private void WatchSensors()
    {
        while (true)
        {
            Thread.Sleep(250);
            if (Environment.TickCount64 - Volatile.Read(ref lastSampleAt) > 10_000)
            {
                Console.WriteLine("The sensors are silent.");
            }
        }
    }
}
