using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.Dumps;
using Dotflame.Decoder.Protocol;
using Dotflame.Decoder.Reach;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>The library with which ClrMD reads a running program. Its code runs in the helper, so one that is not ours runs confined.</summary>
internal sealed record DebuggingLibrary(string File, int Pid, bool NeedsConfinement)
{
    public static DebuggingLibrary Of(DataTarget target, int pid)
    {
        ClrInfo clr = RuntimeIn(target);
        bool isForeign = Container.IsForeign(pid) || (OperatingSystem.IsMacOS() && Environment.IsPrivilegedProcess);
        // A single-file program has no library of its own, so one that lies beside it may be anybody's.
        return (clr.IsSingleFile || isForeign) && TrustedRuntimes.DebuggingLibraryOf(clr) is string trusted ? new(trusted, pid, false)
            : isForeign && !OperatingSystem.IsLinux() ? throw new StacksException("root loads no debugging library from a program's own folder: run dotflame as the program's user")
            : new(Beside(clr.ModuleInfo.FileName, pid), pid, isForeign || (clr.IsSingleFile && OperatingSystem.IsLinux()));
    }

    /// <summary>Null where no runtime is listed: in a single-file program, and outside Linux.</summary>
    public static string? MappedRuntime(int pid) =>
        OperatingSystem.IsLinux() && KernelFile.Text($"/proc/{pid}/maps")?.Split('\n').FirstOrDefault(line => line.Contains("/libcoreclr.so", StringComparison.Ordinal)) is string line
            ? line[line.IndexOf('/')..] : null;

    public static string? BesideMappedRuntime(int pid) => MappedRuntime(pid) is string runtime ? Beside(runtime, pid) : null;

    /// <summary>The `library` command, for a dump that is read later. A program of our own user and files needs none.</summary>
    public static void Send(int pid, StatusLines status)
    {
        const int MostBytes = 32 << 20;
        bool isPortable = typeof(object).Assembly.Location is "";
        if ((isPortable || Container.IsForeign(pid)) && BesideMappedRuntime(pid) is string file)
        {
            using var input = new BinaryReader(System.IO.File.OpenRead(file));
            status.Send(json => json.WriteBase64String("library", input.ReadBytes(MostBytes)));
        }
    }

    private static string Beside(string runtimeFile, int pid)
    {
        string library = Container.RootOf(pid) + Path.Combine(Path.GetDirectoryName(runtimeFile) ?? "", TrustedRuntimes.LibraryName);
        // A pipe has no length, and opening one could block.
        return new FileInfo(library) is { Exists: true, Length: > 0 } ? library
            : throw new StacksException($"{TrustedRuntimes.LibraryName} is not beside its runtime, as in a single-file program whose version of .NET is not installed");
    }

    /// <summary>If that confines the helper, it can afterwards neither pause the program nor open a file.</summary>
    public ClrRuntime Open(DataTarget target)
    {
        ClrInfo clr = RuntimeIn(target);
        if (NeedsConfinement)
        {
            Confinement.Load(File, Pid);
        }
        return clr.CreateRuntime(File, ignoreMismatch: true);
    }

    private static ClrInfo RuntimeIn(DataTarget target) => target.ClrVersions.FirstOrDefault() ?? throw new StacksException("no runtime was found in its memory");
}
