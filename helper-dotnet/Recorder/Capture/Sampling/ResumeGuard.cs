using System.Diagnostics;
using System.IO.MemoryMappedFiles;
using System.Reflection;
using System.Runtime.InteropServices;

namespace Dotflame.Decoder.Capture.Sampling;

/// <summary>
/// Windows leaves a thread suspended if whoever suspended it dies. So a second process waits for the recorder's end, and
/// then resumes the thread whose id it finds in the memory that the two share.
/// </summary>
internal sealed class ResumeGuard : IDisposable
{
    private readonly MemoryMappedFile shared;
    private readonly MemoryMappedViewAccessor view;
    private readonly Process guard;

    public ResumeGuard()
    {
        string name = $"dotflame-{Guid.NewGuid():N}";
        shared = MemoryMappedFile.CreateNew(name, sizeof(uint));
        view = shared.CreateViewAccessor();
        guard = Process.Start(new ProcessStartInfo(Environment.ProcessPath!, [Assembly.GetEntryAssembly()!.Location, "guard", name])
        {
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
            CreateNoWindow = true,
        })!;
        if (guard.StandardOutput.ReadLine() is null)
        {
            throw new SamplerException("The process that guards suspended threads did not start: leave out --sampler.");
        }
    }

    /// <summary>The `guard` command. Its input ends when the recorder does, however that ends.</summary>
    public static int Run(string name)
    {
        const uint SuspendAndResume = 0x2;
        using MemoryMappedFile shared = OperatingSystem.IsWindows() ? MemoryMappedFile.OpenExisting(name) : throw new PlatformNotSupportedException();
        using MemoryMappedViewAccessor view = shared.CreateViewAccessor();
        Console.WriteLine();
        Console.In.ReadToEnd();
        _ = view.ReadUInt32(0) is not 0 and uint id ? ResumeThread(OpenThread(SuspendAndResume, inherit: false, id)) : 0;
        return 0;
    }

    /// <summary>The id is noted first, since resuming a thread that runs does nothing.</summary>
    public bool TrySuspend(uint id, nint thread)
    {
        view.Write(0, id);
        bool isSuspended = SuspendThread(thread) >= 0;
        view.Write(0, isSuspended ? id : 0);
        return isSuspended;
    }

    public void Resume(nint thread)
    {
        _ = ResumeThread(thread);
        view.Write(0, 0u);
    }

    public void Dispose()
    {
        guard.StandardInput.Close();
        guard.Dispose();
        view.Dispose();
        shared.Dispose();
    }

    [DllImport("kernel32")]
    private static extern nint OpenThread(uint access, bool inherit, uint id);

    [DllImport("kernel32")]
    private static extern int SuspendThread(nint thread);

    [DllImport("kernel32")]
    private static extern int ResumeThread(nint thread);
}
