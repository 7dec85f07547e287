using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Dotflame.Decoder.NetTrace;

/// <summary>
/// A trace repeats its stacks after every sequence point, and a walk down the tree misses the cache at each frame. This
/// remembers a stack's node by a hash of 128 bits, which is too wide for two stacks to share by chance.
/// </summary>
internal sealed class KnownStacks
{
    public struct Entry
    {
        public ulong Check;

        /// <summary>Null until the stack is in the tree. The node holds for this process only.</summary>
        public TraceProcess? Process;
        public int Node;
    }

    private const int MostStacks = 1 << 19;
    private readonly List<Entry> entries = [];
    private IndexTable indexes = new(MostStacks, "stacks");

    /// <summary>The entry lasts until the next call.</summary>
    public ref Entry EntryOf(ReadOnlySpan<byte> stack)
    {
        if (entries.Count == MostStacks)
        {
            Clear();
        }
        (ulong key, ulong check) = ((ulong)stack.Length, ~(ulong)stack.Length);
        foreach (ulong word in MemoryMarshal.Cast<byte, ulong>(stack))
        {
            Mix(ref key, ref check, word);
        }
        if (stack.Length % sizeof(ulong) != 0)
        {
            Mix(ref key, ref check, MemoryMarshal.Read<uint>(stack[^sizeof(uint)..]));
        }
        int index = indexes.Intern(key);
        if (index == entries.Count)
        {
            entries.Add(default);
        }
        ref Entry entry = ref CollectionsMarshal.AsSpan(entries)[index];
        if (entry.Check != check)
        {
            entry = new Entry { Check = check };
        }
        return ref entry;
    }

    public void Clear()
    {
        entries.Clear();
        entries.TrimExcess();
        indexes = new IndexTable(MostStacks, "stacks");
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static void Mix(ref ulong key, ref ulong check, ulong word)
    {
        key = (key ^ word) * 0x9E3779B97F4A7C15;
        key ^= key >> 32;
        check = (check + word) * 0xD6E8FEB86659FD93;
        check ^= check >> 29;
    }
}
