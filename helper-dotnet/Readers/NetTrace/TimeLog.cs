namespace Dotflame.Decoder.NetTrace;

internal interface ITimed
{
    long Time { get; }
}

/// <summary>
/// Takes events in a file's order, and gives them once in order of time. Those of one tick keep their order. A file is out
/// of order only over short stretches, so this sorts a page or two at a time, and frees each page that it has read.
/// </summary>
internal sealed class TimeLog<T> where T : struct, ITimed
{
    private const int LeastCollectedPages = 128;
    private readonly PagedList<T> items = new();

    /// <summary>By page. Once reading has begun, of that page and all later ones.</summary>
    private readonly List<long> earliest = [];
    private T[] window = [], spare = [];
    private int nextPage, collectedPage, windowLength, readyLength, position = -1;

    public int Count => items.Count;
    public ref T Current => ref window[position];

    public void Add(in T item)
    {
        if (items.Add(item) % PagedList<T>.PageLength == 0)
        {
            earliest.Add(item.Time);
        }
        else if (item.Time < earliest[^1])
        {
            earliest[^1] = item.Time;
        }
    }

    public TimeLog<T> GetEnumerator() => this;

    public bool MoveNext() => ++position < readyLength || Refill();

    private bool Refill()
    {
        for (int page = earliest.Count - 2; nextPage == 0 && page >= 0; page--)
        {
            earliest[page] = Math.Min(earliest[page], earliest[page + 1]);
        }
        windowLength -= readyLength;
        Array.Copy(window, readyLength, window, 0, windowLength);
        for ((position, readyLength) = (0, 0); readyLength == 0 && nextPage < earliest.Count;)
        {
            // At least as much again as is waiting, so that a file in any order is sorted in the usual time.
            for (int wanted = 2 * windowLength; nextPage < earliest.Count && windowLength <= wanted; items.Free(nextPage++))
            {
                Span<T> page = items.Page(nextPage);
                if (window.Length < windowLength + page.Length)
                {
                    Array.Resize(ref window, Math.Min(Count, 2 * (windowLength + page.Length)));
                }
                page.CopyTo(window.AsSpan(windowLength));
                windowLength += page.Length;
            }
            MergeRuns();
            CollectNowAndThen();
            for (readyLength = windowLength; nextPage < earliest.Count && readyLength > 0 && window[readyLength - 1].Time > earliest[nextPage];)
            {
                readyLength--;
            }
        }
        return readyLength > 0;
    }

    /// <summary>Left alone, the GC would let the freed pages lie until the heap had doubled.</summary>
    private void CollectNowAndThen()
    {
        if (nextPage - collectedPage >= Math.Max(LeastCollectedPages, earliest.Count / 4))
        {
            collectedPage = nextPage;
            GC.Collect();
        }
    }

    /// <summary>A stable sort that gains by each thread's events being in order already.</summary>
    private void MergeRuns()
    {
        while (EndOfRun(0) < windowLength)
        {
            spare = spare.Length < window.Length ? new T[window.Length] : spare;
            (T[] from, T[] to) = (window, spare);
            for (int start = 0, end; start < windowLength; start = end)
            {
                int middle = EndOfRun(start);
                end = EndOfRun(middle);
                for (int left = start, right = middle, at = start; at < end; at++)
                {
                    to[at] = from[right == end || (left < middle && from[left].Time <= from[right].Time) ? left++ : right++];
                }
            }
            (window, spare) = (to, from);
        }
    }

    private int EndOfRun(int start)
    {
        ReadOnlySpan<T> all = window.AsSpan(0, windowLength);
        int end = Math.Min(start + 1, all.Length);
        while (end < all.Length && all[end - 1].Time <= all[end].Time)
        {
            end++;
        }
        return end;
    }
}
