using System.Runtime.InteropServices;
using Dotflame.Decoder.Capture.Sampling;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Pages of a Linux process, kept in our own memory.</summary>
internal sealed unsafe class MemoryCopy : IDisposable
{
    public static readonly ulong PageBytes = (ulong)Environment.SystemPageSize;

    private readonly LinuxMemory memory;
    private readonly int capacity;
    private readonly byte* pages;
    private readonly Dictionary<ulong, int> slots;

    /// <summary>The system gives a page when it is first written, which takes longer than the copy. So that is done before the pause.</summary>
    public MemoryCopy(int pid, long bytes)
    {
        (memory, capacity) = (new LinuxMemory(pid), (int)(bytes / (long)PageBytes));
        pages = (byte*)NativeMemory.Alloc((nuint)bytes);
        NativeMemory.Fill(pages, (nuint)bytes, 1);
        slots = new Dictionary<ulong, int>(capacity);
    }

    public static ulong PageOf(ulong address) => address & ~(PageBytes - 1);

    /// <summary>Copies those of these whole pages that it lacks. False if they do not fit.</summary>
    public bool Add(MemoryRange run)
    {
        for (ulong start = run.Start, end; start < run.End; start = end + PageBytes)
        {
            for (end = start; end < run.End && !slots.ContainsKey(end);)
            {
                end += PageBytes;
            }
            if ((end - start) / PageBytes > (ulong)(capacity - slots.Count))
            {
                return false;
            }
            ulong read = end > start ? (ulong)memory.Read(start, new Span<byte>(pages + (ulong)slots.Count * PageBytes, (int)(end - start))) : 0;
            for (ulong page = start; page + PageBytes <= start + read; page += PageBytes)
            {
                slots.Add(page, slots.Count);
            }
        }
        return true;
    }

    /// <summary>The bytes must lie within one page.</summary>
    public bool TryRead(ulong address, Span<byte> into)
    {
        if (!slots.TryGetValue(PageOf(address), out int slot))
        {
            return false;
        }
        new Span<byte>(pages + (ulong)slot * PageBytes + (address - PageOf(address)), into.Length).CopyTo(into);
        return true;
    }

    public void Clear() => slots.Clear();

    public void Dispose() => NativeMemory.Free(pages);
}
