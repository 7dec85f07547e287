using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Dotflame.Decoder.Heap;

/// <summary>Arrays with an element for each object. In pages of 4 kB, first touching them takes a third of a heap's decoding.</summary>
internal static class LargeArrays
{
    private const int HugePageBytes = 2 << 20;
    private const int DropPages = 4, UseHugePages = 14;

    /// <summary>The pages that stay unused take no memory.</summary>
    public static T[] Zeroed<T>(int length) where T : unmanaged
    {
        var array = new T[length];
        Advise(array, UseHugePages);
        return array;
    }

    /// <summary>Gives the memory of an array that is of no more use back at once, where the system allows that.</summary>
    public static void Release<T>(T[] array) where T : unmanaged => Advise(array, DropPages);

    private static void Advise<T>(T[] array, int advice) where T : unmanaged
    {
        long bytes = (long)array.Length * Unsafe.SizeOf<T>();
        if (OperatingSystem.IsLinux() && bytes > 4 * HugePageBytes)
        {
            // An array this large does not move. It is only advice, so a refusal changes nothing.
            nint start = Marshal.UnsafeAddrOfPinnedArrayElement(array, 0);
            nint aligned = (start + HugePageBytes - 1) & -HugePageBytes;
            _ = Advise(aligned, (nint)(start + bytes - aligned) & -HugePageBytes, advice);
            GC.KeepAlive(array);
        }
    }

    [DllImport("libc", EntryPoint = "madvise")]
    private static extern int Advise(nint address, nint length, int advice);
}
