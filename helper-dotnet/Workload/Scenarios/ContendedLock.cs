using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Workload.Scenarios;

/// <summary>Several clerks queue for one ledger.</summary>
internal static class ContendedLock
{
    private const int Clerks = 6;
    private static readonly object Ledger = new();
    private static long balance;

    public static void Run(Options options)
    {
        var clock = Stopwatch.StartNew();
        List<Thread> clerks = [.. Enumerable.Range(1, Clerks).Select(amount => new Thread(() =>
        {
            while (clock.Elapsed < options.Duration)
            {
                UpdateLedger(amount);
                // Lets a waiter in; otherwise the same clerk takes the lock again.
                Thread.Sleep(1);
            }
        }))];
        clerks.ForEach(clerk => clerk.Start());
        clerks.ForEach(clerk => clerk.Join());
        Console.WriteLine($"The balance is {balance}.");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void UpdateLedger(int amount)
    {
        lock (Ledger)
        {
            balance += amount;
            // Stands for a write to disk: the others must wait, however few cores there are.
            Thread.Sleep(4);
        }
    }
}
