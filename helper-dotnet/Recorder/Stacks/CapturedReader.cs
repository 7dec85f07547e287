using Dotflame.Decoder.Dumps;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Gives ClrMD the memory of one moment, as far as it was copied. The rest comes from the running process.</summary>
internal sealed class CapturedReader(IDataReader source) : ContextReader(source)
{
    public MemoryCopy? Copy { get; set; }

    /// <summary>While it is set, it collects the addresses of the pages that are read.</summary>
    public HashSet<ulong>? PagesRead { get; set; }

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
