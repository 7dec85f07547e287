using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Cases.Gate;

/// <summary>Makes a program a fifth slower by the stopwatch, however fast the machine is at the time.</summary>
internal sealed class Slowdown(string kind)
{
    private readonly object?[] kept = new object?[6400];
    private long owedTicks;

    public bool Waits => kind == "waiting" && Interlocked.Read(ref owedTicks) > 0;

    public void Owe(TimeSpan worked) => Interlocked.Add(ref owedTicks, worked.Ticks / 5);

    public void Paid(long since) => Interlocked.Add(ref owedTicks, -Stopwatch.GetElapsedTime(since).Ticks);

    public void PayOnce(Action computing) => (kind switch { "computing" => computing, "allocating" => CopyHistory, _ => null })?.Invoke();

    public void Pay(Action computing)
    {
        Action? payment = kind switch { "computing" => computing, "waiting" => Throttle, "allocating" => CopyHistory, _ => null };
        while (payment is not null && Interlocked.Read(ref owedTicks) > 0)
        {
            long since = Stopwatch.GetTimestamp();
            payment();
            Paid(since);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Throttle()
    {
        Thread.Sleep(3);
        GC.KeepAlive(typeof(Slowdown));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void CopyHistory()
    {
        for (int index = 0; index < kept.Length; index++)
        {
            kept[index] = new object[] { new byte[200], new string('x', 40) };
        }
    }
}
