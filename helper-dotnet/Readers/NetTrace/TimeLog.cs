namespace Dotflame.Decoder.NetTrace;

internal interface ITimed
{
    long Time { get; }
}

/// <summary>
/// Takes events in a file's order, and gives them once in order of time. Those of one tick keep their order. A file is out
/// of order only over short stretches, so this sorts one or two at a time, and frees what it has read.
/// </summary>
internal sealed class TimeLog<T> where T : struct, ITimed
{
    private const int StretchLength = 1 << 14;
    private readonly PagedList<T> items = new();

    /// <summary>By stretch. Once reading has begun, of that stretch and all later ones.</summary>
    private readonly List<long> earliest = [];
    private T[] window = [], spare = [];
    private int nextStretch, windowLength, readyLength, position = -1;

    public int Count => items.Count;
    public ref T Current => ref window[position];

    public void Add(in T item)
    {
        if (items.Add(item) % StretchLength == 0)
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
        for (int at = earliest.Count - 2; nextStretch == 0 && at >= 0; at--)
        {
            earliest[at] = Math.Min(earliest[at], earliest[at + 1]);
        }
        windowLength -= readyLength;
        Array.Copy(window, readyLength, window, 0, windowLength);
        for ((position, readyLength) = (0, 0); readyLength == 0 && nextStretch < earliest.Count;)
        {
            // At least as much again as is waiting, so that a file in any order is sorted in the usual time.
            for (int wanted = 2 * windowLength; nextStretch < earliest.Count && windowLength <= wanted; nextStretch++)
            {
                int length = Math.Min(StretchLength, Count - nextStretch * StretchLength);
                if (window.Length < windowLength + length)
                {
                    Array.Resize(ref window, Math.Min(Count, 2 * (windowLength + length)));
                }
                items.MoveTo(nextStretch * StretchLength, window.AsSpan(windowLength, length));
                windowLength += length;
            }
            MergeRuns();
            for (readyLength = windowLength; nextStretch < earliest.Count && readyLength > 0 && window[readyLength - 1].Time > earliest[nextStretch];)
            {
                readyLength--;
            }
        }
        return readyLength > 0;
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
