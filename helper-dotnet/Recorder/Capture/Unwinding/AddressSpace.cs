using System.Runtime.InteropServices;

namespace Dotflame.Decoder.Capture.Unwinding;

/// <summary>A library or program as it lies in memory.</summary>
internal abstract class Image(ulong start, string path)
{
    public ulong Start { get; } = start;
    public string Path { get; } = path;

    /// <summary>It holds precompiled .NET methods, which the runtime names.</summary>
    public virtual bool IsManaged => false;

    /// <summary>Null where it does not describe this code.</summary>
    public abstract FrameRule? RuleAt(ulong address, bool isInCall);

    /// <summary>Its named functions, in any order.</summary>
    public abstract IEnumerable<(ulong Start, ulong Bytes, string Name)> ReadSymbols();
}

/// <summary>The memory of another process, which keeps running while it is read.</summary>
internal abstract class AddressSpace
{
    public const int PageBytes = 4096;

    /// <summary>Returns how many bytes could be read.</summary>
    public abstract int Read(ulong address, Span<byte> into);

    /// <summary>Whether the address can be executed. Code without an image was made at run time.</summary>
    public abstract bool HoldsCode(ulong address, out Image? image);

    /// <summary>Learns of code that has come since: the JIT's memory grows, and libraries are loaded late. False if the process is gone.</summary>
    public virtual bool Refresh() => true;

    /// <summary>All zeros where it cannot be read.</summary>
    public T Read<T>(ulong address) where T : unmanaged
    {
        T value = default;
        Span<byte> bytes = MemoryMarshal.AsBytes(new Span<T>(ref value));
        return Read(address, bytes) == bytes.Length ? value : default;
    }

    /// <summary>Shorter where the memory ends.</summary>
    public byte[] Bytes(ulong address, long count)
    {
        Limits.Check(count, Limits.BufferBytes, "bytes in one piece");
        var bytes = new byte[count];
        int read = Read(address, bytes);
        return read == count ? bytes : bytes[..read];
    }
}
