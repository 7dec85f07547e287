using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Dotflame.Decoder.NetTrace;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Dumps;

/// <summary>A dump and the runtime in it. No library is loaded from a path that the dump gives.</summary>
internal sealed partial class Dump : IDisposable
{
    private readonly DataTarget file;

    public Dump(InputFile input)
    {
        IsCutShort = DumpFormat.StatedLength(input) > input.Length;
        Resident = DumpTrailer.Read(input);
        var stream = new FileStream(input.FullPath, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete, bufferSize: 0);
        try
        {
            file = DataTarget.LoadDump(input.Name, stream, leaveOpen: false, TrustedRuntimes.Options);
            var target = new DataTarget(new ContextReader(file.DataReader), TrustedRuntimes.Options);
            ClrInfo clr = target.ClrVersions.FirstOrDefault() ?? throw (IsCutShort ? CutShort : new DecodeException(
                "No .NET runtime is in this dump, so it is of another kind of program, or of a Native AOT one: open it in a native debugger."));
            Runtime = clr.CreateRuntime(IsCutShort ? TrustedRuntimes.DebuggingLibraryOf(clr) ?? throw CutShort : FindLibrary(clr), ignoreMismatch: true);
            _ = (Runtime.Threads, Runtime.Heap);
        }
        catch (ClrDiagnosticsException error) when (error.Message.Contains("not properly signed"))
        {
            throw new DecodeException("The debugging library of this dump's runtime lacks Microsoft's signature for such libraries, as that of .NET Framework can, so it was not loaded: open the dump in Visual Studio.");
        }
        catch (Exception error) when (error is not (DecodeException or OutOfMemoryException))
        {
            throw IsCutShort ? CutShort : new DecodeException(file?.DataReader is IDumpInfoProvider { IsCreatedByDotNetRuntime: false } && file.DataReader.TargetPlatform != OSPlatform.Windows
                ? "This dump lacks the runtime's own data, as the kernel's core files can: take it with dotflame record --dump, or with DOTNET_DbgEnableMiniDump=1 for a crash."
                : "The runtime's own data in this dump cannot be read, so it is damaged or too small a kind: take it with dotflame record --dump.");
        }
    }

    /// <summary>Loads the library that was kept when this dump was taken, and gives its path. No file can be opened afterwards.</summary>
    public static Func<string?>? LoadKeptLibrary { get; set; }

    public ClrRuntime Runtime { get; }
    public IDataReader Memory => file.DataReader;
    public bool IsCutShort { get; }
    public ResidentParts? Resident { get; }

    private static DecodeException CutShort => new("This dump is cut short, and the runtime's own data is in the missing part: copy it again, or take it again where the disk has room.");

    /// <summary>A shared runtime's folder is named for its version, and a preview's has a suffix. On Unix, a dump may say it nowhere else.</summary>
    public static string? NameOf(ClrInfo clr) => clr.Flavor == ClrFlavor.Desktop ? $".NET Framework {clr.Version.ToString(2)}"
        : VersionFolder().Match(clr.ModuleInfo.FileName) is { Success: true } folder ? $".NET {folder.Groups[1].Value}"
        : clr.Version.Major > 0 ? $".NET {clr.Version.Major}" : null;

    public static string SystemOf(IDataReader memory) => memory.TargetPlatform == OSPlatform.Windows ? "Windows" : memory.TargetPlatform == OSPlatform.OSX ? "macOS" : "Linux";

    public void Dispose()
    {
        // On Windows this deletes ClrMD's temporary copy of the debugging library.
        Runtime.Dispose();
        file.Dispose();
    }

    private static string FindLibrary(ClrInfo clr)
    {
        IDataReader memory = clr.DataTarget.DataReader;
        // The 64-bit Task Manager calls a 32-bit program's dump one of its own processor.
        bool isWow64 = memory.EnumerateModules().Any(module => ProgramName.FileName(module.FileName).Equals("wow64.dll", StringComparison.OrdinalIgnoreCase));
        string system = $"{SystemOf(memory)} {(isWow64 ? Architecture.X86 : memory.Architecture).ToString().ToLowerInvariant()}";
        string Needs() => $"This dump is of {(VersionFolder().IsMatch(clr.ModuleInfo.FileName) ? null : StampedName(clr)) ?? NameOf(clr) ?? ".NET"} on {system}";
        if (isWow64 || memory.Architecture == Architecture.X86)
        {
            throw new DecodeException($"{Needs()}, and dotflame reads no dump of such a 32-bit program: open it in WinDbg.");
        }
        if (memory.Architecture != RuntimeInformation.ProcessArchitecture || !RuntimeInformation.IsOSPlatform(memory.TargetPlatform))
        {
            throw new DecodeException($"{Needs()}, and only that runtime can read it: open it with dotflame on {system}.");
        }
        string build = clr.BuildId.IsDefaultOrEmpty ? $"{clr.IndexTimeStamp:X8}{clr.IndexFileSize:x}" : Convert.ToHexStringLower(clr.BuildId.AsSpan());
        return TrustedRuntimes.DebuggingLibraryOf(clr) ?? LoadKeptLibrary?.Invoke() ?? throw new DecodeException(
            $"{Needs()} (build {build}), which is not installed here: install that version, or give --symbols a folder that has the runtime, such as that of a self-contained program.");
    }

    /// <summary>On Unix the data of the runtime's libraries holds a text such as `@(#)Version 8.0.3126.42015`, which stands for 8.0.31.</summary>
    private static string? StampedName(ClrInfo clr)
    {
        const int PageBytes = 4096, MostBytes = 32 << 20;
        ModuleInfo library = clr.DataTarget.EnumerateModules().FirstOrDefault(module => module.FileName.Contains("libSystem.Native.")) ?? clr.ModuleInfo;
        byte[] image = new byte[Math.Clamp(library.ImageSize, 0, MostBytes) / PageBytes * PageBytes + 2 * PageBytes];
        for (int at = 0; at < image.Length; at += PageBytes)
        {
            clr.DataTarget.DataReader.Read(library.ImageBase + (ulong)at, image.AsSpan(at, PageBytes));
        }
        return Stamp().Match(System.Text.Encoding.Latin1.GetString(image)) is { Success: true } stamp ? $".NET {stamp.Groups[1].Value}{stamp.Groups[2].Value.PadLeft(1, '0')}" : null;
    }

    [GeneratedRegex(@"@\(#\)Version (\d+\.\d+\.)(\d*)\d\d\.")]
    private static partial Regex Stamp();

    [GeneratedRegex(@"[\\/](\d+\.\d+\.\d+(?:-[\w.]+)?)[\\/][^\\/]+$")]
    private static partial Regex VersionFolder();
}
