using System.Collections;

namespace Dotflame.Decoder.Capture.Sampling;

/// <summary>
/// Moves the sampler's thread from core to core. It cannot see what runs on its own, so every core must be that one
/// equally often: left to the kernel, it would miss more of a program's parallel phases than of its others.
/// </summary>
internal sealed unsafe class CoreRota
{
    private const int MaskBytes = 1024;
    private const int StepsOnCore = 4;
    private readonly int[] cores;
    private long steps;

    public CoreRota()
    {
        var mask = new byte[MaskBytes];
        fixed (byte* bytes = mask)
        {
            Libc.SystemCall(204, 123, 0, MaskBytes, (long)bytes); // sched_getaffinity
        }
        var allowed = new BitArray(mask);
        cores = [.. Enumerable.Range(0, allowed.Length).Where(allowed.Get)];
    }

    public bool IsAlone => cores.Length < 2;

    /// <summary>The share of all steps at which a given core is seen.</summary>
    public double SeenShare => IsAlone ? 1 : 1 - 1.0 / cores.Length;

    /// <summary>
    /// This needs no right. Since Linux 6.12 a thread with short turns gets the core as it wakes, and not when the running one
    /// gives it up, which would tie the moment of a sample to what the program does.
    /// </summary>
    public static void AskForShortTurns()
    {
        long* attributes = stackalloc long[] { 48, 0, 0, 100_000, 0, 0 };
        Libc.SystemCall(314, 274, 0, (long)attributes); // sched_setattr
    }

    public void Turn()
    {
        if (!IsAlone && steps++ % StepsOnCore == 0)
        {
            MoveTo(cores[steps / StepsOnCore % cores.Length]);
        }
    }

    /// <summary>Binds the calling thread to one core, if it may run there.</summary>
    public static bool MoveTo(int core)
    {
        byte* mask = stackalloc byte[MaskBytes];
        mask[core / 8 % MaskBytes] = (byte)(1 << core % 8);
        return Libc.SystemCall(203, 122, 0, MaskBytes, (long)mask) == 0; // sched_setaffinity
    }
}
