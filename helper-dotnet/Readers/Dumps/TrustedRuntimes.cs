using System.Collections.Immutable;
using System.Reflection.PortableExecutable;
using System.Runtime.InteropServices;
using Dotflame.Decoder.Lines;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Dumps;

/// <summary>Finds a runtime's files among those that are installed and in the user's folders of symbols. It never downloads, as ClrMD would.</summary>
internal sealed class TrustedRuntimes : IFileLocator
{
    /// <summary>An ELF file's build id and a Mach-O file's UUID lie among its headers.</summary>
    private const int HeaderBytes = 1 << 16;

    public static DataTargetOptions Options => new() { SymbolPaths = [], FileLocator = new TrustedRuntimes(), CacheOptions = new() { MaxDumpCacheSize = 64 << 20, CacheStackTraces = false } };

    public static string LibraryName => OperatingSystem.IsWindows() ? "mscordaccore.dll" : OperatingSystem.IsMacOS() ? "libmscordaccore.dylib" : "libmscordaccore.so";

    /// <summary>Of this very build of the runtime. A single-file program carries the id of the one that it was made from.</summary>
    public static string? DebuggingLibraryOf(ClrInfo clr) => new[] { "libcoreclr.so", "coreclr.dll", "libcoreclr.dylib", "clr.dll" }
        .SelectMany(FilesNamed)
        .Where(file => clr.BuildId.IsDefaultOrEmpty ? IsImage(file, clr.IndexTimeStamp, clr.IndexFileSize) : HasId(file, clr.BuildId))
        .Select(file => Path.Combine(Path.GetDirectoryName(file)!, clr.Flavor == ClrFlavor.Desktop ? "mscordacwks.dll" : LibraryName))
        // NuGet's packs also have those for the other C library.
        .FirstOrDefault(file => OperatingSystem.IsLinux() ? NativeLibrary.TryLoad(file, out _) : File.Exists(file));

    /// <summary>An assembly, for the names that a dump leaves out. It is read, and never run.</summary>
    public string? FindPEImage(string fileName, int buildTimeStamp, int imageSize, bool checkProperties) =>
        FilesNamed(ProgramName.FileName(fileName)).FirstOrDefault(file => IsImage(file, buildTimeStamp, imageSize))
        // Given nothing, ClrMD opens the path in the dump, and Windows would send the user's credentials to a host in it. This image has no names.
        ?? (OperatingSystem.IsWindows() && !PdbFinder.IsLocal(fileName) ? Path.Combine(Environment.SystemDirectory, "kernel32.dll") : null);

    public string? FindPEImage(string fileName, SymbolProperties archivedUnder, ImmutableArray<byte> buildIdOrUUID, OSPlatform originalPlatform, bool checkProperties) => null;

    private static readonly Lazy<string[]> Installed = new(() => [.. ListInstalled()]);

    private static IEnumerable<string> FilesNamed(string name) => Installed.Value.Select(folder => Path.Combine(folder, name)).Where(File.Exists).Concat(PdbFinder.Symbols[name]);

    /// <summary>The shared frameworks beside our own, the packs that self-contained programs are made from, and .NET Framework.</summary>
    private static IEnumerable<string> ListInstalled()
    {
        static IEnumerable<string> Under(string folder, string pattern = "*") => Directory.Exists(folder) ? Directory.GetDirectories(folder, pattern) : [];
        string packages = Environment.GetEnvironmentVariable("NUGET_PACKAGES") ?? Path.Combine(Environment.GetFolderPath(Environment.SpecialFolder.UserProfile), ".nuget", "packages");
        // The portable recorder lies in a temporary folder, beside which anybody can write.
        string[] shared = typeof(object).Assembly.Location is "" ? ["/usr/share/dotnet/shared", "/usr/lib/dotnet/shared"] : [Path.GetFullPath("../..", RuntimeEnvironment.GetRuntimeDirectory())];
        return shared.SelectMany(folder => Under(folder)).SelectMany(framework => Under(framework))
            .Concat(Under(Path.IsPathRooted(packages) ? packages : "", "microsoft.netcore.app.runtime.*").SelectMany(pack => Under(pack)).SelectMany(version => Under(Path.Combine(version, "runtimes"))).Select(system => Path.Combine(system, "native")))
            .Concat(OperatingSystem.IsWindows() ? Under(Path.GetFullPath("../Microsoft.NET/Framework64", Environment.SystemDirectory)) : []);
    }

    private static bool HasId(string file, ImmutableArray<byte> id)
    {
        using var input = InputFile.Open(file);
        return input.Read(0, Math.Min(input.Length, HeaderBytes)).AsSpan().IndexOf(id.AsSpan()) >= 0;
    }

    private static bool IsImage(string file, int timeStamp, int imageSize)
    {
        try
        {
            using FileStream stream = File.OpenRead(file);
            var headers = new PEHeaders(stream);
            return headers.CoffHeader.TimeDateStamp == timeStamp && headers.PEHeader?.SizeOfImage == imageSize;
        }
        catch (Exception error) when (error is BadImageFormatException or IOException or UnauthorizedAccessException)
        {
            return false;
        }
    }
}
