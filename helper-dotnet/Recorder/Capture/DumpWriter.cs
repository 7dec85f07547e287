using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Text;
using Dotflame.Decoder.Capture.Memory;
using Dotflame.Decoder.Dumps;
using Dotflame.Decoder.NetTrace;
using Dotflame.Decoder.Reach;
using Dotflame.Decoder.Stacks;
using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Win32.SafeHandles;

namespace Dotflame.Decoder.Capture;

/// <summary>Has the runtime write a dump of itself, which needs no right to debug it. The runtime pauses the program, and resumes it whatever happens here.</summary>
internal static class DumpWriter
{
    private static readonly TimeSpan LongestWrite = TimeSpan.FromMinutes(10);

    public static async Task TakeAsync(RecordRequest request, Task stop)
    {
        _ = DiagnosticPorts.ClientOf(request.Pid);
        try
        {
            RequireRoom(request.Pid, Path.GetDirectoryName(request.Draft)!, "the output folder");
            PrivateFile.Create(request.Draft, 0).Dispose();
            ResidentParts? resident = ResidentMemory.ReadOnce(request.Pid);
            async Task CopyFromItsFolder()
            {
                using FileStream dump = await WriteInItsFolderAsync(request.Pid, LongestWrite), copy = File.OpenWrite(request.Draft);
                await dump.CopyToAsync(copy);
            }
            Task writing = Container.IsForeign(request.Pid) ? CopyFromItsFolder() : WriteAsync(request.Pid, request.Draft, LongestWrite);
            if (await Task.WhenAny(writing, stop) != writing)
            {
                throw new HeapException("The dump was cancelled: the program runs on once its runtime has finished writing.");
            }
            await writing;
            if (new FileInfo(request.Draft).Length == 0)
            {
                throw new StacksException("its runtime wrote nothing");
            }
            File.AppendAllBytes(request.Draft, resident is null ? [] : DumpTrailer.Of(resident));
        }
        catch (Exception error)
        {
            File.Delete(request.Draft);
            throw error is StacksException ? new HeapException($"No dump of process {request.Pid} was taken, because {error.Message}.") : error;
        }
    }

    public static void RequireRoom(int pid, string folder, string folderName)
    {
        using var process = Process.GetProcessById(pid);
        // A dump has the pages that were never used too, and reading those can make the program take them.
        long bytes = process.WorkingSet64 + process.PrivateMemorySize64;
        if (MemoryRoom.Of(pid) is Room memory && memory.Bytes < bytes)
        {
            throw new StacksException($"writing one can take {Room.Mb(bytes)} of memory, and {memory}");
        }
        // Twice, since the file must neither fill a disk nor, in a tmpfs, take the memory that was just counted.
        if (Room.InFolder(folder, folderName, pid) is Room disk && disk.Bytes < 2 * bytes)
        {
            throw new StacksException($"it needs {Room.Mb(2 * bytes)} for its file and a margin, and {disk}");
        }
    }

    /// <summary>For a program that cannot reach our folders. The file loses its name as soon as it is there, so that it does not stay.</summary>
    public static async Task<FileStream> WriteInItsFolderAsync(int pid, TimeSpan longest)
    {
        string root = Container.RootOf(pid), folder = Container.TempFolderOf(pid), path = $"{folder}/dotflame-{Guid.NewGuid():N}.dmp";
        RequireRoom(pid, root + folder, "its temporary folder");
        Task writing = WriteAsync(pid, path, longest);
        while (!writing.IsCompleted && !File.Exists(root + path))
        {
            await Task.WhenAny(writing, Task.Delay(10));
        }
        FileStream? dump = null;
        try
        {
            dump = File.Exists(root + path) ? OpenWithoutLinks(root + path) : null;
        }
        finally
        {
            File.Delete(root + path);
        }
        await writing;
        return dump ?? throw new StacksException("its runtime wrote none where dotflame can read it");
    }

    /// <summary>The program could put a link to one of our files, or a pipe, in the dump's place.</summary>
    private static FileStream? OpenWithoutLinks(string path)
    {
        const int NonBlocking = 0x800;
        int file = Open(path, NonBlocking | (Unwinding.Registers.IsArm ? 0x8000 : 0x20000)); // O_NOFOLLOW
        return file < 0 ? null : new FileStream(new SafeFileHandle(file, ownsHandle: true), FileAccess.Read, 1 << 16) is { CanSeek: true } stream ? stream : null;
    }

    [DllImport("libc", EntryPoint = "open")]
    private static extern int Open(string path, int flags);

    public static async Task WriteAsync(int pid, string path, TimeSpan longest)
    {
        bool isSingleFile = CreateDump.RequireUsable(pid);
        using var limit = new CancellationTokenSource(longest);
        path = OperatingSystem.IsWindows() ? WithShortFolder(path) : path;
        // A single-file program writes only full dumps. On Windows a full one adds just the libraries, and is what the other tools write.
        foreach (DumpType type in isSingleFile || OperatingSystem.IsWindows() ? [DumpType.Full] : new[] { DumpType.WithHeap, DumpType.Full })
        {
            try
            {
                // The runtime puts the path on a command line, where a percent sign begins a pattern.
                await DiagnosticPorts.ClientOf(pid).WriteDumpAsync(type, path.Replace("%", "%%"), WriteDumpFlags.None, limit.Token);
                return;
            }
            catch (Exception error) when (error is ServerErrorException or UnsupportedCommandException or OperationCanceledException)
            {
                if (!error.Message.Contains("full dumps", StringComparison.Ordinal))
                {
                    break;
                }
            }
        }
        throw new StacksException(OperatingSystem.IsWindows() && !Ascii.IsValid(path) ? "its runtime could not write one, as when the folder's path has a letter outside the system's code page"
            : "its runtime could not write one, as when the program's user may not write to that folder, or may not run createdump");
    }

    /// <summary>On Windows createdump knows only the letters of the system's code page. A short name, where the volume has them, needs no others.</summary>
    private static string WithShortFolder(string path)
    {
        char[] folder = new char[short.MaxValue];
        return !Ascii.IsValid(path) && GetShortPathNameW(Path.GetDirectoryName(path)!, folder, folder.Length) is > 0 and int length ? Path.Combine(new string(folder, 0, length), Path.GetFileName(path)) : path;
    }

    [DllImport("kernel32", CharSet = CharSet.Unicode)]
    private static extern int GetShortPathNameW(string path, [Out] char[] shortPath, int length);
}
