using System.Runtime.InteropServices;
using Dotflame.Decoder.Stacks;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Dumps;

/// <summary>Finds the library with which ClrMD reads a runtime. Its code runs in the helper, with our rights and not the program's.</summary>
internal static class DebuggingLibrary
{
    private static readonly string Name = OperatingSystem.IsWindows() ? "mscordaccore.dll" : OperatingSystem.IsMacOS() ? "libmscordaccore.dylib" : "libmscordaccore.so";

    /// <summary>From an installed runtime of the same build, or from a folder that the user named.</summary>
    public static string? Trusted(ClrInfo clr)
    {
        string name = clr.Flavor == ClrFlavor.Desktop ? "mscordacwks.dll" : Name;
        return TrustedRuntimes.FolderOf(clr, name) is string folder ? Path.Combine(folder, name) : null;
    }

    /// <summary>Only for a running program.</summary>
    public static string Beside(string runtimeFile)
    {
        string library = Path.Combine(Path.GetDirectoryName(runtimeFile) ?? "", Name);
        if (!File.Exists(library))
        {
            throw new StacksException($"{Name} is not beside its runtime, as in another container, or in a single-file program whose version of .NET is not installed");
        }
        if (OperatingSystem.IsWindows() || !Environment.IsPrivilegedProcess)
        {
            return library;
        }
        // The path that is checked is the one that is loaded, so that no link can be turned in between.
        return RealPath(library, 0) is string real && IsOnlyRoots(real) ? real
            : throw new StacksException($"root does not load {Name} from a place that another user can write to: run dotflame as the program's user");
    }

    private static bool IsOnlyRoots(string file)
    {
        int depth = 0;
        for (string? path = file; path is not null; path = Path.GetDirectoryName(path), depth++)
        {
            if (Status(path, out FileStatus status) != 0 || status.Owner != 0)
            {
                return false;
            }
            // In a sticky folder such as /tmp, others can add files but not replace root's. Beside the library, adding is enough.
            if ((status.Mode & (UnixFileMode.GroupWrite | UnixFileMode.OtherWrite)) != 0 && !(depth > 1 && status.Mode.HasFlag(UnixFileMode.StickyBit)))
            {
                return false;
            }
        }
        return true;
    }

    [DllImport("libc", EntryPoint = "realpath")]
    private static extern string? RealPath(string path, nint into);

    /// <summary>.NET has no call for a file's owner. Its own wrapper has one layout everywhere, which the system's stat has not.</summary>
    [DllImport("libSystem.Native", EntryPoint = "SystemNative_LStat")]
    private static extern int Status(string path, out FileStatus status);

    [StructLayout(LayoutKind.Sequential, Size = 512)]
    private struct FileStatus
    {
        public int Flags;
        public UnixFileMode Mode;
        public uint Owner;
    }
}
