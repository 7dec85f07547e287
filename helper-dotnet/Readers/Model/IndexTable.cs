using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.Model;

/// <summary>Numbers distinct 64-bit keys 0, 1, 2... in order of arrival, by open addressing.</summary>
internal sealed class IndexTable(int limit, string what)
{
    private ulong[] keys = new ulong[64];

    // An index plus one, so that 0 marks a free slot.
    private int[] slots = new int[128];

    public int Count { get; private set; }

    public ReadOnlySpan<ulong> Keys => keys.AsSpan(0, Count);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static int Slot(ulong key, int powerOfTwo)
    {
        key *= 0x9E3779B97F4A7C15;
        return (int)((key ^ key >> 32) * 0xD6E8FEB86659FD93 >> 33) & (powerOfTwo - 1);
    }

    /// <summary>The key's index, or -1.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int Find(ulong key) => slots[Probe(key)] - 1;

    /// <summary>The key's index; a new key gets the former <see cref="Count"/>.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int Intern(ulong key)
    {
        int index = Find(key);
        return index >= 0 ? index : Add(key);
    }

    private int Add(ulong key)
    {
        Limits.Check(Count + 1L, limit, what);
        if (Count == keys.Length)
        {
            Array.Resize(ref keys, Count * 2);
            slots = new int[Count * 4];
            for (int index = 0; index < Count; index++)
            {
                slots[Probe(keys[index])] = index + 1;
            }
        }
        keys[Count] = key;
        slots[Probe(key)] = Count + 1;
        return Count++;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private int Probe(ulong key)
    {
        int slot = Slot(key, slots.Length);
        while (slots[slot] != 0 && keys[slots[slot] - 1] != key)
        {
            slot = (slot + 1) & (slots.Length - 1);
        }
        return slot;
    }
}
