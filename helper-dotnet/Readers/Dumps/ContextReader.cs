using System.Runtime.InteropServices;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Dumps;

/// <summary>Gives ClrMD a process's memory, with registers of our choosing.</summary>
internal class ContextReader(IDataReader source) : IDataReader
{
    /// <summary>Each thread's CONTEXT, as Windows lays it out. The runtime uses that layout on every system. Other threads have the source's.</summary>
    public Dictionary<uint, byte[]> Contexts { get; set; } = [];

    public IDataReader Source => source;
    public string DisplayName => source.DisplayName;
    public bool IsThreadSafe => false;
    public OSPlatform TargetPlatform => source.TargetPlatform;
    public Architecture Architecture => source.Architecture;
    public int ProcessId => source.ProcessId;
    public int PointerSize => source.PointerSize;

    public virtual IEnumerable<ModuleInfo> EnumerateModules() => source.EnumerateModules();

    public virtual void FlushCachedData() => source.FlushCachedData();

    public bool GetThreadContext(uint threadID, uint contextFlags, Span<byte> context)
    {
        if (!Contexts.TryGetValue(threadID, out byte[]? saved))
        {
            // Asking a running process would pause it.
            return source is IDumpInfoProvider && source.GetThreadContext(threadID, contextFlags, context);
        }
        saved.AsSpan(0, Math.Min(saved.Length, context.Length)).CopyTo(context);
        return true;
    }

    public virtual int Read(ulong address, Span<byte> buffer) => source.Read(address, buffer);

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
