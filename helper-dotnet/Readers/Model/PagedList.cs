namespace Dotflame.Decoder.Model;

/// <summary>For millions of structs. A List would copy them each time that it grows, and hold up to three times their size meanwhile.</summary>
internal sealed class PagedList<T> where T : struct
{
    private const int PageBits = 19, PageLength = 1 << PageBits;
    private T[][] pages = [[]];

    public int Count { get; private set; }

    /// <summary>The reference holds until the next <see cref="Add"/>.</summary>
    public ref T this[int index] => ref pages[index >> PageBits][index & (PageLength - 1)];

    /// <summary>Returns its index.</summary>
    public int Add(in T item)
    {
        // The first page grows, since most traces are small.
        if (Count == pages[0].Length && Count < PageLength)
        {
            Array.Resize(ref pages[0], Math.Max(128, 8 * Count));
        }
        else if (Count % PageLength == 0)
        {
            pages = [.. pages, LargeArrays.Zeroed<T>(PageLength)];
        }
        this[Count] = item;
        return Count++;
    }

    /// <summary>Moves items out, in order and once. They must lie in one page, as a power of two of them does.</summary>
    public void MoveTo(int start, Span<T> destination)
    {
        pages[start >> PageBits].AsSpan(start & (PageLength - 1), destination.Length).CopyTo(destination);
        if ((start + destination.Length) % PageLength == 0 || start + destination.Length == Count)
        {
            LargeArrays.Release(pages[start >> PageBits]);
            pages[start >> PageBits] = [];
        }
    }
}
