using System.Runtime.InteropServices;
using Dotflame.Decoder.Dumps;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Gives ClrMD the memory of one moment, as far as it was copied. The rest comes from the running process.</summary>
internal sealed class CapturedReader(IDataReader source) : ContextReader(source)
{
    /// <summary>The key of their address in the kernel's auxiliary vector.</summary>
    private const ulong ProgramHeaders = 3;

    public MemoryCopy? Copy { get; set; }

    /// <summary>While it is set, it collects the addresses of the pages that are read.</summary>
    public HashSet<ulong>? PagesRead { get; set; }

    /// <summary>ClrMD takes a file's lowest mapping for its start. In a single-file program that is of an assembly, and hides the runtime.</summary>
    public override IEnumerable<ModuleInfo> EnumerateModules()
    {
        string? program = File.ResolveLinkTarget($"/proc/{ProcessId}/exe", returnFinalTarget: false)?.FullName;
        ulong[] vector = MemoryMarshal.Cast<byte, ulong>(File.ReadAllBytes($"/proc/{ProcessId}/auxv")).ToArray();
        ulong start = MemoryCopy.PageOf(vector.Chunk(2).FirstOrDefault(pair => pair[0] == ProgramHeaders)?[1] ?? 0);
        return Source.EnumerateModules().Select(module => module.FileName == program && module.ImageBase != start ? ModuleInfo.TryCreate(Source, start, program) ?? module : module);
    }

    /// <summary>That would read the list of mappings again.</summary>
    public override void FlushCachedData()
    {
        if (!Reach.Confinement.IsOn)
        {
            base.FlushCachedData();
        }
    }

    public override int Read(ulong address, Span<byte> buffer)
    {
        int done = 0;
        while (done < buffer.Length)
        {
            ulong at = address + (ulong)done, page = MemoryCopy.PageOf(at);
            Span<byte> part = buffer.Slice(done, Math.Min(buffer.Length - done, (int)(page + MemoryCopy.PageBytes - at)));
            PagesRead?.Add(page);
            int read = Copy?.TryRead(at, part) == true ? part.Length : Source.Read(at, part);
            done += read;
            if (read < part.Length)
            {
                break;
            }
        }
        return done;
    }
}
