using System.Globalization;
using System.Runtime.InteropServices;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.Capture.Unwinding;

namespace Dotflame.Decoder.Capture.Sampling;

/// <summary>A Linux process's memory, and what /proc/PID/maps says of it.</summary>
internal sealed unsafe class LinuxMemory(int pid) : AddressSpace
{
    private sealed record Region(ulong Start, ulong End, bool IsCode, string Path);

    private readonly record struct Piece(ulong Address, ulong Bytes);

    /// <summary>An image has a region for its header, and a few more before its code.</summary>
    private const int MostRegionsBeforeCode = 6;
    private const string CodeHeap = "/memfd:doublemapper";
    private readonly Dictionary<Region, Image?> images = [];
    private ulong[] starts = [];
    private Region[] regions = [];

    /// <summary>The start of the program's first region that can be read, or 0.</summary>
    public ulong FirstAddress => Refresh() ? starts[0] : 0;

    public override int Read(ulong address, Span<byte> into)
    {
        fixed (byte* bytes = into)
        {
            return (int)Math.Max(0, ReadRemote(pid, new Piece((ulong)bytes, (ulong)into.Length), 1, new Piece(address, (ulong)into.Length), 1, 0));
        }
    }

    public override bool HoldsCode(ulong address, out Image? image)
    {
        int index = IndexOfCode(address);
        image = null;
        if (index >= 0 && !images.TryGetValue(regions[index], out image))
        {
            images[regions[index]] = image = FindImage(index, address);
        }
        return index >= 0;
    }

    private int IndexOfCode(ulong address)
    {
        int found = Array.BinarySearch(starts, address);
        int index = found < 0 ? ~found - 1 : found;
        return index >= 0 && address < regions[index].End && regions[index].IsCode ? index : -1;
    }

    public override bool Refresh()
    {
        if (KernelFile.Text($"/proc/{pid}/maps") is not { Length: > 0 } text)
        {
            return false;
        }
        var listed = new List<Region>();
        Span<Range> fields = stackalloc Range[6];
        foreach (ReadOnlySpan<char> line in text.AsSpan().EnumerateLines())
        {
            int count = line.Split(fields, ' ', StringSplitOptions.RemoveEmptyEntries | StringSplitOptions.TrimEntries);
            // Stacks and heaps are most of the list, and hold neither code nor headers.
            if (count >= 5 && line[fields[1]] is ['r', char writes, char runs, _] && (runs == 'x' || writes != 'w' || count == 6) && line.IndexOf('-') is > 0 and int dash)
            {
                listed.Add(new Region(Hex(line[..dash]), Hex(line[fields[0]][(dash + 1)..]), runs == 'x', count == 6 ? line[fields[5]].ToString() : ""));
            }
            else if (count >= 5 && listed is [.., { IsCode: true } heap] && heap.Path.StartsWith(CodeHeap, StringComparison.Ordinal) && line[fields[1]] is "---s" && Hex(line[..line.IndexOf('-')]) == heap.End)
            {
                // The JIT's code grows into the reserve behind it, page by page.
                listed[^1] = heap with { End = Hex(line[fields[0]][(line.IndexOf('-') + 1)..]) };
            }
        }
        regions = [.. listed];
        starts = Array.ConvertAll(regions, region => region.Start);
        return regions.Length > 0;
    }

    private static ulong Hex(ReadOnlySpan<char> digits) => ulong.Parse(digits, NumberStyles.HexNumber);

    private Image? FindImage(int index, ulong address)
    {
        string path = regions[index].Path;
        for (int before = index; before >= Math.Max(0, index - MostRegionsBeforeCode); before--)
        {
            try
            {
                if (regions[before].Path == path && ImageIn(regions[before], address) is Image image)
                {
                    return image;
                }
            }
            catch (DecodeException)
            {
                // It only looked like a header.
            }
        }
        return null;
    }

    /// <summary>In a single-file program an assembly may begin anywhere in a page.</summary>
    private Image? ImageIn(Region region, ulong address)
    {
        // Its code shares a page of the file with its header, so that header shows there too, at the wrong address.
        byte[] page = region.IsCode ? [] : Bytes(region.Start, PageBytes);
        return ElfImage.At(this, region.Start, address, region.Path, $"/proc/{pid}/root")
            ?? (Image?)Enumerable.Range(0, page.Length / 16).Where(slot => page.AsSpan(16 * slot).StartsWith("MZ"u8))
                .Select(slot => PeImage.At(this, region.Start + 16 * (ulong)slot, address, region.Path)).FirstOrDefault(image => image is not null);
    }

    [DllImport("libc", EntryPoint = "process_vm_readv")]
    private static extern nint ReadRemote(int pid, in Piece local, nuint localCount, in Piece remote, nuint remoteCount, nuint flags);
}
