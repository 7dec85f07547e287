using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Etw;

/// <summary>A thread as the kernel's events tell of it. Its process may become known only later.</summary>
internal sealed class EtwThread(uint id)
{
    public uint Id { get; } = id;
    public TraceProcess? Process { get; set; }
    public string Name { get; set; } = "";

    /// <summary>Its latest entry in the log, and that of the CLR's latest event if it was kept.</summary>
    public int LastEntry { get; set; } = -1;
    public int LastClrEntry { get; set; } = -1;

    /// <summary>The entries whose stack has only its kernel half. The other is logged once, when the thread leaves the kernel.</summary>
    public List<int> InKernel { get; } = [];

    /// <summary>Since when it has been off its core and why, if that is known.</summary>
    public (long Ticks, byte Type)? Off { get; set; }
    public bool HasRun { get; set; }
}

/// <summary>Follows processes, threads and their images, whose ids Windows uses again.</summary>
internal sealed class EtwThreads(EventSink sink)
{
    private readonly Dictionary<uint, EtwThread> threads = [];

    public EtwThread Find(uint id, uint processId = uint.MaxValue)
    {
        if (!threads.TryGetValue(id, out EtwThread? thread))
        {
            Limits.Check(threads.Count + 1L, Limits.Threads, "threads");
            threads[id] = thread = new EtwThread(id);
        }
        thread.Process ??= processId == uint.MaxValue ? null : sink.Processes.Process(processId);
        return thread;
    }

    /// <summary>For a trace without the kernel's events, where only the process tells that an id was used again.</summary>
    public EtwThread FindIn(uint id, uint processId)
    {
        if (threads.GetValueOrDefault(id)?.Process is TraceProcess process && process.Id != processId)
        {
            threads.Remove(id);
        }
        return Find(id, processId);
    }

    public TraceThread Resolve(EtwThread thread)
    {
        TraceProcess process = thread.Process ?? sink.Processes.Process(uint.MaxValue);
        process.Name ??= thread.Process is null ? "Unknown process" : null;
        TraceThread resolved = sink.Processes.Thread(process, thread.Id);
        resolved.Name = thread.Name;
        return resolved;
    }

    public void AddThread(EtwEvent current)
    {
        var reader = new ByteReader(current.Payload);
        (uint processId, uint id) = (reader.U32(), reader.U32());
        if (current.Hook == Hook.ThreadStart && threads.GetValueOrDefault(id)?.Process is not null)
        {
            threads.Remove(id);
        }
        EtwThread thread = Find(id, processId);
        if (current.Hook == Hook.ThreadStart)
        {
            thread.Off = (current.Ticks, SampleCollector.PreemptedType);
        }
        int bytesBeforeName = current.Hook == Hook.ThreadName ? 0 : 7 * current.PointerBytes + 8;
        if (reader.Remaining > bytesBeforeName + 2)
        {
            reader.Skip(bytesBeforeName);
            thread.Name = reader.TerminatedUtf16() is { Length: > 0 } name ? name : thread.Name;
        }
    }

    public void AddProcess(EtwEvent current)
    {
        var reader = new ByteReader(current.Payload);
        reader.Skip(current.PointerBytes);
        TraceProcess process = sink.Processes.Process(reader.U32());
        process = current.Hook == Hook.ProcessStart ? sink.Processes.Start(process) : process;
        process.HasExited |= current.Hook == Hook.ProcessEnd;
        // The parent, session and exit code, then since later versions a page table and flags.
        reader.Skip(12 + (current.Version >= 3 ? current.PointerBytes : 0) + (current.Version >= 4 ? 4 : 0));
        if (reader.U32() != 0)
        {
            // The user: two pointers, and a SID whose second byte counts its parts.
            reader.Skip(2 * current.PointerBytes - 3);
            reader.Skip(6 + 4 * reader.U8());
        }
        ReadOnlySpan<byte> rest = reader.Bytes(reader.Remaining);
        reader = new ByteReader(rest);
        process.Name = reader.Utf8((ulong)rest.IndexOf((byte)0));
        reader.Skip(1);
        process.CommandLine ??= reader.Remaining > 2 && reader.TerminatedUtf16() is { Length: > 0 } line ? line : null;
    }

    public void AddImage(EtwEvent current, ulong kernelStart)
    {
        var reader = new ByteReader(current.Payload);
        (ulong start, ulong size, uint processId) = (reader.Unsigned(current.PointerBytes), reader.Unsigned(current.PointerBytes), reader.U32());
        reader.Skip(current.PointerBytes + 28);
        // An image that is only seen to go may have come at any time, so it yields to any other.
        long ticks = current.Hook is Hook.ImageUnload or Hook.ImageAtEnd ? long.MaxValue : current.Ticks;
        sink.Images.Add(start >= kernelStart ? null : sink.Processes.Process(processId), start, size, reader.TerminatedUtf16(), ticks);
    }
}
