using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Security.Cryptography;

namespace Cases.Sampler;

/// <summary>Six methods of a few microseconds, which it times itself. They are not inlined, so that each has a frame to compare.</summary>
internal sealed class Micro
{
    /// <summary>The time in each method so far, in the order of the calls.</summary>
    public static readonly long[] Ticks = new long[6];

    private readonly object[] source = [.. Enumerable.Range(0, 2000).Select(number => (object)number)];
    private readonly object[] copy = new object[2000];
    private readonly Dictionary<int, int> squares = Enumerable.Range(0, 1000).ToDictionary(number => number, number => number * number);
    private readonly byte[] message = new byte[4096];
    private readonly byte[] digest = new byte[32];
    private long lastTick = Stopwatch.GetTimestamp();
    private long result;

    public void Step()
    {
        Cosines();
        Charge(0);
        Arithmetic();
        Charge(1);
        CopyObjects();
        Charge(2);
        LookUp();
        Charge(3);
        Hash();
        Charge(4);
        Format();
        Charge(5);
    }

    private void Charge(int method)
    {
        long now = Stopwatch.GetTimestamp();
        Ticks[method] += now - lastTick;
        lastTick = now;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void Cosines()
    {
        double sum = 0;
        for (int index = 0; index < 500; index++)
        {
            sum += Math.Cos(index);
        }
        result += (long)sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void Arithmetic()
    {
        long value = result;
        for (int index = 0; index < 4000; index++)
        {
            value = (value * 31) ^ (value >> 7) ^ index;
        }
        result = value;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void CopyObjects()
    {
        Array.Copy(source, copy, source.Length);
        // Work after the call keeps it from becoming a jump, which would leave no frame.
        result++;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void LookUp()
    {
        for (int index = 0; index < 600; index++)
        {
            result += squares[index];
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void Hash() => result += SHA256.HashData(message, digest);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void Format()
    {
        for (int index = 0; index < 100; index++)
        {
            result += (1_000_000 + index).ToString().Length;
        }
    }
}
