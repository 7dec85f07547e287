using System.Globalization;
using Dotflame.Decoder.Capture.Clocks;
using Microsoft.Diagnostics.Runtime;
using Microsoft.Win32.SafeHandles;

namespace Dotflame.Decoder.Stacks;

/// <summary>Tells which memory of a Linux process can change, and so must be copied while it is held.</summary>
internal sealed class WritableMemory(int pid) : IDisposable
{
    private const int MostPagesInRun = 512;
    private const ulong PresentOrSwapped = 3UL << 62;
    private readonly SafeFileHandle? pageMap = KernelFile.Open($"/proc/{pid}/pagemap");
    private readonly ulong[] entries = new ulong[MostPagesInRun];

    /// <summary>Of shared memory only the runtime's own counts, where it keeps types beside compiled code.</summary>
    public List<MemoryRange> Regions()
    {
        var regions = new List<MemoryRange>();
        foreach (ReadOnlySpan<char> line in File.ReadAllText($"/proc/{pid}/maps").AsSpan().EnumerateLines())
        {
            if (line.IndexOf(' ') is > 0 and int space && line[(space + 1)..] is ['r', 'w', _, char sharing, ..] && (sharing == 'p' || line.Contains("/memfd:doublemapper", StringComparison.Ordinal)))
            {
                int dash = line.IndexOf('-');
                regions.Add(new MemoryRange(ulong.Parse(line[..dash], NumberStyles.HexNumber), ulong.Parse(line[(dash + 1)..space], NumberStyles.HexNumber)));
            }
        }
        return regions;
    }

    /// <summary>The pages of a range that were ever used, in runs that are quick to copy. Reading the others could make the process take them.</summary>
    public IEnumerable<MemoryRange> UsedRuns(MemoryRange range)
    {
        ulong size = MemoryCopy.PageBytes;
        for (ulong start = MemoryCopy.PageOf(range.Start); start < range.End; start += MostPagesInRun * size)
        {
            int count = (int)Math.Min(MostPagesInRun, (range.End - start + size - 1) / size);
            ReadEntries(start, count);
            for (int first = 0, end; first < count; first = end + 1)
            {
                for (end = first; end < count && (entries[end] & PresentOrSwapped) != 0;)
                {
                    end++;
                }
                if (end > first)
                {
                    yield return new MemoryRange(start + (ulong)first * size, start + (ulong)end * size);
                }
            }
        }
    }

    public void Dispose() => pageMap?.Dispose();

    /// <summary>Where a sandbox has no map of pages, all count as used.</summary>
    private unsafe void ReadEntries(ulong start, int count)
    {
        fixed (ulong* into = entries)
        {
            if (pageMap is null || Capture.Libc.ReadAt(pageMap.DangerousGetHandle(), (byte*)into, count * sizeof(ulong), (nint)(start / MemoryCopy.PageBytes * sizeof(ulong))) != count * sizeof(ulong))
            {
                Array.Fill(entries, PresentOrSwapped);
            }
        }
    }
}
