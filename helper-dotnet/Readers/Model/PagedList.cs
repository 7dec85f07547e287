namespace Dotflame.Decoder.Model;

/// <summary>For millions of structs. A List would copy them each time that it grows, and hold up to three times their size meanwhile.</summary>
internal sealed class PagedList<T> where T : struct
{
    public const int PageLength = 1 << PageBits;
    private const int PageBits = 14;
    private T[][] pages = [];

    public int Count { get; private set; }

    public ref T this[int index] => ref pages[index >> PageBits][index & (PageLength - 1)];

    /// <summary>Returns its index.</summary>
    public int Add(in T item)
    {
        if (Count % PageLength == 0)
        {
            if (pages.Length == Count >> PageBits)
            {
                Array.Resize(ref pages, 2 * pages.Length + 1);
            }
            pages[Count >> PageBits] = GC.AllocateUninitializedArray<T>(PageLength);
        }
        this[Count] = item;
        return Count++;
    }

    public Span<T> Page(int page) => pages[page].AsSpan(0, Math.Min(PageLength, Count - page * PageLength));

    /// <summary>Its items can no longer be read.</summary>
    public void Free(int page) => pages[page] = [];
}
