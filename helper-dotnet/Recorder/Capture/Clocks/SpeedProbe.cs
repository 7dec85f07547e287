using System.Diagnostics;
using System.Runtime.CompilerServices;
using Dotflame.Decoder.Capture.Sampling;

namespace Dotflame.Decoder.Capture.Clocks;

/// <summary>
/// Times a little fixed work on the core where the program is busiest. A virtual machine shares each core with strangers,
/// so the same work can take half as long again from one second to the next, and no clock of the system shows it.
/// Recordings hold the result, so this work must never change.
/// </summary>
internal sealed class SpeedProbe : IDisposable
{
    /// <summary>A long recording needs no more readings than a short one, so they thin out.</summary>
    private const int FirstPeriodMs = 15, LastPeriodMs = 250, ReadingsPerMs = 20;
    private const int FewestReadings = 20;
    private const int Mask = 4095;

    private readonly ManualResetEventSlim stopping = new(initialState: false, spinCount: 0);
    private readonly uint[] table = new uint[Mask + 1];
    private readonly int[] numbers = new int[160];
    private readonly Thread thread;
    private volatile Target? target;
    private (double Sum, double Weight, int Count) speeds;

    private sealed record Target(string Folder, double Weight);

    public SpeedProbe()
    {
        thread = new Thread(ReadUntilStopped) { IsBackground = true };
        thread.Start();
    }

    /// <summary>Rounds of the work in a millisecond, or 0 if the program ran too little to tell. It is known after Dispose.</summary>
    public double Speed => speeds.Count < FewestReadings ? 0 : speeds.Sum / speeds.Weight;

    /// <summary>Of the time in which the machine's cores had work, the share in which its host ran something else. It is known after Dispose.</summary>
    public double StolenShare { get; private set; }

    /// <summary>Names the thread, by its folder in /proc, that ran most since the last call.</summary>
    public void Follow(string? folder, long ranNs) => target = folder is null ? null : new Target(folder, ranNs);

    public void Dispose()
    {
        stopping.Set();
        thread.Join();
    }

    private void ReadUntilStopped()
    {
        CoreRota.AskForShortTurns();
        (long Worked, long Stolen) first = ReadTicks();
        for (int periodMs; !stopping.Wait(periodMs = Math.Min(LastPeriodMs, FirstPeriodMs + speeds.Count / ReadingsPerMs));)
        {
            // The core is field 39. Field 2, the name, may hold spaces and brackets.
            if (target is (string folder, double weight) && KernelFile.Text($"{folder}/stat") is string stat
                && int.TryParse(stat[(stat.LastIndexOf(')') + 1)..].Split(' ').ElementAtOrDefault(37), out int core) && CoreRota.MoveTo(core))
            {
                // The first round fills the caches, which hold the program's data.
                Work();
                long start = Stopwatch.GetTimestamp();
                Work();
                double speed = 1 / Stopwatch.GetElapsedTime(start).TotalMilliseconds;
                speeds = (speeds.Sum + weight * periodMs * speed, speeds.Weight + weight * periodMs, speeds.Count + 1);
            }
        }
        (long worked, long stolen) = ReadTicks();
        StolenShare = (stolen - first.Stolen) / Math.Max(1.0, worked - first.Worked + stolen - first.Stolen);
    }

    /// <summary>The first line has the ticks of all cores: user, nice, system, idle, iowait, irq, softirq and steal.</summary>
    private static (long Worked, long Stolen) ReadTicks() =>
        KernelFile.Text("/proc/stat")?.Split('\n')[0].Split(' ', StringSplitOptions.RemoveEmptyEntries).Skip(1).Select(text => long.TryParse(text, out long ticks) ? ticks : 0).ToArray()
            is [long user, long nice, long system, _, _, long irq, long softIrq, long steal, ..] ? (user + nice + system + irq + softIrq, steal) : default;

    /// <summary>Calls, loads and branches, since a shared core hardly slows a chain of arithmetic.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void Work()
    {
        uint sum = 0;
        for (int index = 0; index < 3000; index++)
        {
            sum += Mix(table, (uint)index, index) + Mix(table, (uint)index, index + 99);
        }
        table[0] = sum;
        int[] sorted = numbers;
        for (int count = 0; count < sorted.Length; count++)
        {
            int value = count * 7919 % 163, place = count;
            for (; place > 0 && sorted[place - 1] > value; place--)
            {
                sorted[place] = sorted[place - 1];
            }
            sorted[place] = value;
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    private static uint Mix(uint[] table, uint hash, int index)
    {
        table[(index * 13) & Mask] += hash;
        return (hash >> 3) ^ (table[(index * 7) & Mask] + (uint)index);
    }
}
