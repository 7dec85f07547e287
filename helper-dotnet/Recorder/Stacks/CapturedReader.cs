using System.Runtime.InteropServices;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Gives ClrMD the registers of one moment, and that moment's memory as far as it was copied. The rest comes from <paramref name="source"/>.</summary>
internal sealed class CapturedReader(IDataReader source) : IDataReader
{
    /// <summary>Each thread's CONTEXT, as Windows lays it out. The runtime uses that layout on every system.</summary>
    public Dictionary<uint, byte[]> Contexts { get; set; } = [];
    public MemoryCopy? Copy { get; set; }

    /// <summary>While it is set, it collects the addresses of the pages that are read.</summary>
    public HashSet<ulong>? PagesRead { get; set; }

    public string DisplayName => source.DisplayName;
    public bool IsThreadSafe => false;
    public OSPlatform TargetPlatform => source.TargetPlatform;
    public Architecture Architecture => source.Architecture;
    public int ProcessId => source.ProcessId;
    public int PointerSize => source.PointerSize;

    public IEnumerable<ModuleInfo> EnumerateModules() => source.EnumerateModules();

    public void FlushCachedData() => source.FlushCachedData();

    public bool GetThreadContext(uint threadID, uint contextFlags, Span<byte> context)
    {
        if (!Contexts.TryGetValue(threadID, out byte[]? saved))
        {
            return false;
        }
        saved.AsSpan(0, Math.Min(saved.Length, context.Length)).CopyTo(context);
        return true;
    }

    public int Read(ulong address, Span<byte> buffer)
    {
        int done = 0;
        while (done < buffer.Length)
        {
            ulong at = address + (ulong)done, page = MemoryCopy.PageOf(at);
            Span<byte> part = buffer.Slice(done, Math.Min(buffer.Length - done, (int)(page + MemoryCopy.PageBytes - at)));
            PagesRead?.Add(page);
            int read = Copy?.TryRead(at, part) == true ? part.Length : source.Read(at, part);
            done += read;
            if (read < part.Length)
            {
                break;
            }
        }
        return done;
    }

    public bool Read<T>(ulong address, out T value) where T : unmanaged
    {
        value = default;
        Span<byte> bytes = MemoryMarshal.AsBytes(new Span<T>(ref value));
        return Read(address, bytes) == bytes.Length;
    }

    public T Read<T>(ulong address) where T : unmanaged => Read(address, out T value) ? value : default;

    public bool ReadPointer(ulong address, out ulong value)
    {
        bool isRead = Read(address, out nuint pointer);
        value = pointer;
        return isRead;
    }

    public ulong ReadPointer(ulong address) => Read<nuint>(address);
}
