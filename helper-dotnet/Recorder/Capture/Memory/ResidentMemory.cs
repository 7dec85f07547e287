using System.Diagnostics;
using System.Runtime.InteropServices;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.NetTrace;
using Microsoft.Win32.SafeHandles;

namespace Dotflame.Decoder.Capture.Memory;

/// <summary>
/// Divides the resident size of a Linux process. It reads /proc/PID/pagemap, which holds the process's address space for
/// 512 pages at a time. On most kernels smaps holds it for a whole mapping, and meanwhile no thread could map memory.
/// </summary>
internal sealed class ResidentMemory(int pid, SafeFileHandle pagemap, int sparing) : IDisposable
{
    /// <summary>Reading takes one part in this many of a core, so a large heap is read less often.</summary>
    private const int Parts = 100;

    /// <summary>A thread's stack follows a few pages that guard it. What is larger has run into its neighbour.</summary>
    private const ulong LargestGuard = 64 << 10, LargestStack = 16 << 20;
    private static readonly ulong PageBytes = (ulong)Environment.SystemPageSize;
    private readonly ulong[] entries = new ulong[8192];
    private Mapping? heap;
    private long previousCostNs;
    private long dueAt;

    /// <summary>Null on other systems, and where this one does not tell.</summary>
    public static ResidentMemory? Open(int pid, int sparing = 1) =>
        OperatingSystem.IsLinux() && Environment.Is64BitProcess && KernelFile.Open($"/proc/{pid}/pagemap") is SafeFileHandle file ? new ResidentMemory(pid, file, sparing) : null;

    /// <summary>Must come before a dump, which makes the program take pages that it never used.</summary>
    public static ResidentParts? ReadOnce(int pid)
    {
        using ResidentMemory? memory = Open(pid);
        return memory?.Read();
    }

    public bool IsInHeap(ulong address) => address >= heap?.Start && address < heap?.End;

    /// <summary>Null if it is too early, the GC's heap is not found or the process has ended. <paramref name="alongside"/> counts towards the cost.</summary>
    public ResidentParts? ReadIfDue(Action? alongside = null)
    {
        if (Stopwatch.GetTimestamp() < dueAt)
        {
            return null;
        }
        long startNs = Libc.ReadClock(Libc.OwnThreadClock) ?? 0;
        alongside?.Invoke();
        ResidentParts? parts = Read();
        long costNs = (Libc.ReadClock(Libc.OwnThreadClock) ?? 0) - startNs;
        // One slow reading, such as the first, says little of the next.
        (dueAt, previousCostNs) = (Stopwatch.GetTimestamp() + sparing * Parts * Math.Min(costNs, previousCostNs), costNs);
        return parts;
    }

    /// <summary>The resident bytes of a range. Null once the process has ended.</summary>
    public (long Anonymous, long OfFiles)? Count(ulong start, ulong end)
    {
        // A page that was only ever read is the kernel's shared page of zeros, and not the process's own.
        const ulong Present = 1ul << 63, OfFile = 1ul << 61, Exclusive = 1ul << 56;
        (long anonymous, long ofFiles) = (0, 0);
        for (ulong page = start / PageBytes; page < end / PageBytes; page += (ulong)entries.Length)
        {
            Span<ulong> some = entries.AsSpan(0, (int)Math.Min((ulong)entries.Length, end / PageBytes - page));
            if (KernelFile.Read(pagemap, MemoryMarshal.AsBytes(some), (long)page * sizeof(ulong)) == 0)
            {
                return null;
            }
            foreach (ulong entry in some)
            {
                anonymous += (entry & (Present | OfFile | Exclusive)) == (Present | Exclusive) ? 1 : 0;
                ofFiles += (entry & (Present | OfFile)) == (Present | OfFile) ? 1 : 0;
            }
        }
        return (anonymous * (long)PageBytes, ofFiles * (long)PageBytes);
    }

    public void Dispose() => pagemap.Dispose();

    private ResidentParts? Read()
    {
        List<Mapping> mappings = Mapping.Parse(KernelFile.Text($"/proc/{pid}/maps") ?? "");
        if ((heap ??= GcRange.Find(mappings)) is not Mapping range)
        {
            return null;
        }
        (long managed, long committed, long stacks, long anonymousCode, long codeOfFiles) = (0, 0, 0, 0, 0);
        Mapping previous = default;
        foreach (Mapping each in mappings)
        {
            bool isGuarded = previous is { Kind: MappingKind.Reserved, Bytes: <= LargestGuard } && previous.End == each.Start && each.Start % GcRange.Arena != 0;
            if (each.Kind == MappingKind.Anonymous && IsInHeap(each.End - 1))
            {
                ulong start = Math.Max(each.Start, range.Start);
                managed += Count(start, each.End)?.Anonymous ?? 0;
                committed += (long)(each.End - start);
            }
            else if (each.Kind == MappingKind.MainStack || (each is { Kind: MappingKind.Anonymous, Bytes: <= LargestStack } && isGuarded))
            {
                stacks += Count(each.Start, each.End)?.Anonymous ?? 0;
            }
            else if (each.Kind == MappingKind.Code && Count(each.Start, each.End) is (long own, long ofFiles))
            {
                (anonymousCode, codeOfFiles) = (anonymousCode + own, codeOfFiles + ofFiles);
            }
            previous = each;
        }
        // Read last, since it lacks these lines if the process has ended meanwhile.
        string? status = KernelFile.Text($"/proc/{pid}/status")?.Replace(" kB", "");
        long? BytesOf(string key) => 1024 * KernelFile.Field(status, key);
        if (BytesOf("RssAnon:") is not long anonymous || BytesOf("RssFile:") + BytesOf("RssShmem:") is not long files || managed == 0)
        {
            return null;
        }
        return new ResidentParts(managed, anonymousCode + codeOfFiles, stacks, Math.Max(0, files - codeOfFiles), Math.Max(0, anonymous - managed - stacks - anonymousCode), committed);
    }
}
