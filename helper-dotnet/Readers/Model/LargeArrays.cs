using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Dotflame.Decoder.Model;

/// <summary>Arrays with an element for each object or event. In pages of 4 kB, first touching them takes a third of the decoding.</summary>
internal static class LargeArrays
{
    private const int HugePageBytes = 2 << 20;
    private const int DropPages = 4, UseHugePages = 14;

    /// <summary>The pages that stay unused take no memory.</summary>
    public static T[] Zeroed<T>(int length) where T : struct
    {
        var array = new T[length];
        Advise(array, UseHugePages);
        return array;
    }

    /// <summary>Gets the pages of an array that is not in use yet.</summary>
    public static void Touch<T>(T[] array) where T : struct
    {
        for (long at = 0; at < array.Length; at += Environment.SystemPageSize / Unsafe.SizeOf<T>())
        {
            array[at] = default;
        }
    }

    /// <summary>Gives the memory of an array that is of no more use back at once, where the system allows that.</summary>
    public static void Release<T>(T[] array) where T : struct => Advise(array, DropPages);

    private static unsafe void Advise<T>(T[] array, int advice) where T : struct
    {
        long bytes = (long)array.Length * Unsafe.SizeOf<T>();
        if (OperatingSystem.IsLinux() && bytes >= 4 * HugePageBytes)
        {
            // An array this large does not move. It is only advice, so a refusal changes nothing.
            nint start = (nint)Unsafe.AsPointer(ref array[0]);
            nint aligned = (start + HugePageBytes - 1) & -HugePageBytes;
            _ = Advise(aligned, (nint)(start + bytes - aligned) & -HugePageBytes, advice);
            GC.KeepAlive(array);
        }
    }

    [DllImport("libc", EntryPoint = "madvise")]
    private static extern int Advise(nint address, nint length, int advice);
}
