using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.NetTrace;

/// <summary>The addresses on one process's stacks. Each has a frame number that is unique in the trace.</summary>
internal sealed class CodeAddresses
{
    private readonly IndexTable indexes = new(Limits.Nodes, "code addresses");
    private readonly List<int> frames = [];
    private readonly List<long> firstSeenTicks = [];

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int FrameOf(ulong address, long ticks, ref int frameCount)
    {
        int index = indexes.Intern(address);
        if (index == frames.Count)
        {
            frames.Add(frameCount++);
            firstSeenTicks.Add(ticks);
        }
        return frames[index];
    }

    public SortedAddresses Sort()
    {
        ulong[] sorted = indexes.Keys.ToArray();
        Array.Sort(sorted);
        var result = new SortedAddresses(sorted, new int[sorted.Length], new long[sorted.Length]);
        for (int i = 0; i < sorted.Length; i++)
        {
            int index = indexes.Find(sorted[i]);
            (result.Frames[i], result.FirstSeenTicks[i]) = (frames[index], firstSeenTicks[index]);
        }
        return result;
    }
}

/// <summary>Parallel columns in order of address.</summary>
internal sealed record SortedAddresses(ulong[] Values, int[] Frames, long[] FirstSeenTicks)
{
    public int Count => Values.Length;

    public int FirstFrom(ulong address) => Array.BinarySearch(Values, address) is var found && found < 0 ? ~found : found;
}
