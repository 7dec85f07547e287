using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Security.Cryptography;
using System.Text.Json;

namespace Workload.Scenarios;

/// <summary>
/// Calls six methods of a few microseconds in turn, and times them itself. A sampler that waits for safe points gives
/// nearly all of their time to two of them. It says "Ready" when it is warm, and starts timing at the next line of input.
/// </summary>
internal static class Micro
{
    private static readonly (string Name, Action Call)[] Methods =
        [(nameof(Cosines), Cosines), (nameof(Integers), Integers), (nameof(CopyObjects), CopyObjects), (nameof(LookUp), LookUp), (nameof(Hash), Hash), (nameof(Format), Format)];

    private static readonly object[] Objects = [.. Enumerable.Range(0, 1500).Select(number => (object)number)];
    private static readonly object[] Copies = new object[Objects.Length];
    private static readonly Dictionary<int, int> Table = Enumerable.Range(0, 1000).ToDictionary(key => key);
    private static readonly byte[] Bytes = new byte[4096];
    private static double sink;

    public static void Run(Options options)
    {
        Time(TimeSpan.FromSeconds(1.5));
        Console.WriteLine("Ready");
        Console.ReadLine();
        long[] ticks = Time(options.Duration);
        Console.WriteLine(JsonSerializer.Serialize(Methods.Zip(ticks).ToDictionary(each => each.First.Name, each => (double)each.Second / ticks.Sum())));
    }

    private static long[] Time(TimeSpan processorTime)
    {
        // A call that takes longer has lost its core, or was paused for a collection.
        long longest = Stopwatch.Frequency / 2000;
        var ticks = new long[Methods.Length];
        for (long total = 0, end = (long)(processorTime.TotalSeconds * Stopwatch.Frequency), before = Stopwatch.GetTimestamp(); total < end;)
        {
            for (int method = 0; method < Methods.Length; method++)
            {
                Methods[method].Call();
                long now = Stopwatch.GetTimestamp();
                long took = now - before < longest ? now - before : 0;
                (ticks[method], total, before) = (ticks[method] + took, total + took, now);
            }
        }
        return ticks;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Cosines()
    {
        for (int step = 0; step < 400; step++)
        {
            sink += Math.Cos(step);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Integers() => sink += Scramble((ulong)sink | 1) & 1;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static ulong Scramble(ulong value)
    {
        for (int step = 0; step < 2000; step++)
        {
            value = (value ^ value >> 7) * 0x9E3779B97F4A7C15;
        }
        return value;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void CopyObjects()
    {
        Array.Copy(Objects, Copies, Objects.Length);
        sink++;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void LookUp()
    {
        for (int key = 0; key < 400; key++)
        {
            sink += Table[key];
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Hash()
    {
        Span<byte> hash = stackalloc byte[SHA256.HashSizeInBytes];
        sink += SHA256.HashData(Bytes, hash);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Format()
    {
        Span<char> text = stackalloc char[32];
        for (int number = 1; number <= 8; number++)
        {
            sink += (number / 7.0).TryFormat(text, out int length) ? length : 0;
        }
    }
}
