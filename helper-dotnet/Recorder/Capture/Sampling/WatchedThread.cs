using System.Buffers.Text;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.Capture.Unwinding;

namespace Dotflame.Decoder.Capture.Sampling;

/// <summary>What a sampler on Linux remembers of a thread, and what it asks /proc about it.</summary>
internal sealed class WatchedThread(LinuxThread thread) : IDisposable
{
    private readonly ThreadFile call = new($"{thread.Folder}/syscall");
    private readonly ThreadFile status = new($"{thread.Folder}/status");

    public LinuxThread Thread { get; } = thread;

    /// <summary>Its turn on a core before the wait that was last sampled, or -1 if it has been seen running since.</summary>
    public long WaitsAfterTurn { get; set; } = -1;
    public ulong StackTop { get; set; }
    public bool WasOnCore { get; set; }
    public long LeastSurplus { get; set; }

    /// <summary>False unless it waits. The file has "running", or a system call with its arguments and then these two registers.</summary>
    public bool TryReadWait(out Registers registers)
    {
        registers = default;
        Span<byte> text = stackalloc byte[256];
        text = text[..call.Read(text)];
        int last = text.LastIndexOf((byte)'x');
        return last > 0 && Utf8Parser.TryParse(text[(last + 1)..], out registers[Registers.Pc], out _, 'x')
            && Utf8Parser.TryParse(text[(text[..last].LastIndexOf((byte)'x') + 1)..], out registers[Registers.Sp], out _, 'x') && registers[Registers.Sp] != 0;
    }

    /// <summary>How often it has left a core, willingly or not.</summary>
    public long? ReadDepartures()
    {
        ReadOnlySpan<byte> key = "voluntary_ctxt_switches:\t"u8;
        Span<byte> text = stackalloc byte[8192];
        text = text[..status.Read(text)];
        return text.IndexOf(key) is >= 0 and int first && Utf8Parser.TryParse(text[(first + key.Length)..], out long willing, out _)
            && Utf8Parser.TryParse(text[(text.LastIndexOf(key) + key.Length)..], out long forced, out _) ? willing + forced : null;
    }

    public void Dispose()
    {
        call.Dispose();
        status.Dispose();
    }
}
