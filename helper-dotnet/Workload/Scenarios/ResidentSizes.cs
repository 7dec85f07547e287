using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Workload.Scenarios;

/// <summary>Programs whose resident size changes, each for another reason.</summary>
internal static class ResidentSizes
{
    private const int Megabyte = 1 << 20;
    private static readonly byte[] Page = [.. Enumerable.Repeat((byte)1, Megabyte)];
    private static readonly List<object> Kept = [];

    /// <summary>It also fills a large buffer that it frees, which faults far more often than the leak.</summary>
    public static void NativeLeak(Options options) => Repeat(options, step =>
    {
        ScanPage();
        if (step % 10 == 0)
        {
            ConvertBatch();
        }
    });

    public static void NativeChurn(Options options) => Repeat(options, _ => ConvertBatch());

    /// <summary>Fills a native cache of 60 MB, and then rests.</summary>
    public static void WarmUp(Options options) => Repeat(options, step =>
    {
        if (step < 60)
        {
            ScanPage();
        }
    });

    public static void ManagedLeak(Options options) => Repeat(options, _ => Kept.Add(Page.Clone()));

    /// <summary>Holds 40 MB of objects, 60 MB of free space between pinned ones, and 50 MB of native memory.</summary>
    public static void KnownParts(Options options)
    {
        Kept.AddRange(Enumerable.Range(0, 40).Select(_ => Page.Clone()));
        PinBetweenGarbage();
        GC.Collect();
        for (int page = 0; page < 50; page++)
        {
            ScanPage();
        }
        Repeat(options, _ => { });
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void PinBetweenGarbage()
    {
        var messages = new List<byte[]>();
        for (int connection = 0; connection < 1024; connection++)
        {
            Kept.Add(GCHandle.Alloc(new byte[100], GCHandleType.Pinned));
            messages.Add(Page[..(60 << 10)]);
        }
        GC.Collect();
        GC.Collect();
        messages.Clear();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void ScanPage() => Marshal.Copy(Page, 0, Marshal.AllocHGlobal(Megabyte), Megabyte);

    /// <summary>Too large for malloc to keep, so each one is faulted in anew.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void ConvertBatch()
    {
        const int Pages = 40;
        nint batch = Marshal.AllocHGlobal(Pages * Megabyte);
        for (int page = 0; page < Pages; page++)
        {
            Marshal.Copy(Page, 0, batch + page * Megabyte, Megabyte);
        }
        Marshal.FreeHGlobal(batch);
    }

    private static void Repeat(Options options, Action<int> work)
    {
        Console.WriteLine("Ready");
        var clock = Stopwatch.StartNew();
        for (int step = 0; clock.Elapsed < options.Duration; step++)
        {
            work(step);
            Thread.Sleep(40);
        }
    }
}
