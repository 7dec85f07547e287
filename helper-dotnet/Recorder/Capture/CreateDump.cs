using System.Buffers.Text;
using System.Runtime.InteropServices;
using System.Text;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.Reach;
using Dotflame.Decoder.Stacks;

namespace Dotflame.Decoder.Capture;

/// <summary>
/// On Linux a runtime forks to run createdump. Where that cannot start, the fork removes the program's diagnostic port for good, and in a
/// single-file program before .NET 10 it never ends. So such a runtime must not be asked.
/// </summary>
internal static class CreateDump
{
    /// <summary>A single-file program starts with its runtime.</summary>
    private const int RuntimeBytes = 20 << 20;

    /// <summary>True if it is known to be a single-file program.</summary>
    public static bool RequireUsable(int pid)
    {
        if (!OperatingSystem.IsLinux() || KernelFile.Text($"/proc/{pid}/maps") is not { Length: > 0 })
        {
            return false;
        }
        if (DebuggingLibrary.MappedRuntime(pid) is string runtime)
        {
            return MayRun(pid, $"{Container.RootOf(pid)}{Path.GetDirectoryName(runtime)}/createdump") ? false
                : throw new StacksException("createdump, beside its runtime, is missing or its user may not run it: chmod a+x that file");
        }
        return SingleFileVersionOf(pid) >= 10 ? true
            : throw new StacksException("only from .NET 10 on can a single-file program write one without losing its diagnostic port");
    }

    private static int SingleFileVersionOf(int pid)
    {
        using var input = new BinaryReader(File.OpenRead($"/proc/{pid}/exe"));
        ReadOnlySpan<byte> start = input.ReadBytes(RuntimeBytes), stamp = "@(#)Version "u8;
        return start.IndexOf(stamp) is >= 0 and int at && Utf8Parser.TryParse(start[(at + stamp.Length)..], out int major, out _) ? major : 0;
    }

    private static unsafe bool MayRun(int pid, string file)
    {
        const int Here = -100, BasicFields = 0x7FF, UserAt = 20, GroupAt = 24, ModeAt = 28;
        byte[] facts = new byte[256];
        fixed (byte* path = Encoding.UTF8.GetBytes(file + "\0"), result = facts)
        {
            if (Libc.SystemCall(332, 291, Here, (long)path, 0, BasicFields, (long)result) != 0) // statx
            {
                return File.Exists(file);
            }
        }
        string[] status = KernelFile.Text($"/proc/{pid}/status")?.Split('\n') ?? [];
        bool IsIn(string line, int at) => status.Any(each => each.StartsWith(line, StringComparison.Ordinal) && each.Split('\t', ' ').Contains($"{MemoryMarshal.Read<uint>(facts.AsSpan(at))}"));
        UnixFileMode wanted = Container.UserOf($"{pid}") == "0" ? UnixFileMode.UserExecute | UnixFileMode.GroupExecute | UnixFileMode.OtherExecute
            : IsIn("Uid:", UserAt) ? UnixFileMode.UserExecute
            : IsIn("Gid:", GroupAt) || IsIn("Groups:", GroupAt) ? UnixFileMode.GroupExecute : UnixFileMode.OtherExecute;
        return ((UnixFileMode)MemoryMarshal.Read<ushort>(facts.AsSpan(ModeAt)) & wanted) != 0;
    }
}
