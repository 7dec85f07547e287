using System.Runtime.InteropServices;
using Dotflame.Decoder.Capture.Unwinding;
using Microsoft.Win32.SafeHandles;

namespace Dotflame.Decoder.Capture.Sampling;

/// <summary>A Windows process's memory, and what VirtualQueryEx says of it.</summary>
internal sealed unsafe class WindowsMemory : AddressSpace
{
    private readonly record struct Region(ulong Start, ulong AllocationStart, ulong AllocationProtection, ulong Bytes, uint State, uint Protection, ulong Type);

    private const uint QueryAndRead = 0x410, AnyExecute = 0xF0, OfImage = 0x1000000;
    private readonly Dictionary<ulong, Image?> imagesByStart = [];
    private readonly Dictionary<ulong, Image?> codePages = [];

    public WindowsMemory(int pid)
    {
        Process = OpenProcess(QueryAndRead, inherit: false, pid);
        if (Process.IsInvalid)
        {
            throw new SamplerException("The system does not let dotflame read this process: record as its user, or as an administrator.");
        }
        if (RuntimeInformation.OSArchitecture != Architecture.X64 || !Environment.Is64BitProcess || !IsWow64Process(Process, out bool isNarrow) || isNarrow)
        {
            throw new SamplerException("On Windows the exact sampler needs an x64 program on an x64 system: leave out --sampler.");
        }
    }

    public SafeProcessHandle Process { get; }

    /// <summary>Windows reads all or nothing, so a read that runs off its region is cut at the region's end.</summary>
    public override int Read(ulong address, Span<byte> into)
    {
        fixed (byte* bytes = into)
        {
            if (ReadProcessMemory(Process, address, bytes, into.Length, out nint read))
            {
                return (int)read;
            }
            return RegionAt(address) is Region region && region.Start + region.Bytes - address is ulong left && left < (ulong)into.Length
                && ReadProcessMemory(Process, address, bytes, (nint)left, out read) ? (int)read : 0;
        }
    }

    public override bool HoldsCode(ulong address, out Image? image)
    {
        if (codePages.TryGetValue(address / PageBytes, out image))
        {
            return true;
        }
        if (address >> 47 != 0 || RegionAt(address) is not Region region || (region.Protection & AnyExecute) == 0)
        {
            return false;
        }
        if (!imagesByStart.TryGetValue(region.AllocationStart, out image))
        {
            imagesByStart[region.AllocationStart] = image = ImageAt(region, address);
        }
        codePages[address / PageBytes] = image;
        return true;
    }

    private PeImage? ImageAt(Region region, ulong address)
    {
        char* path = stackalloc char[1024];
        int length = (uint)region.Type == OfImage ? GetMappedFileName(Process, region.AllocationStart, path, 1024) : 0;
        try
        {
            return PeImage.At(this, region.AllocationStart, address, new string(path, 0, length));
        }
        catch (DecodeException)
        {
            return null;
        }
    }

    private Region? RegionAt(ulong address) => VirtualQueryEx(Process, address, out Region region, sizeof(Region)) == 0 ? null : region;

    [DllImport("kernel32")]
    private static extern SafeProcessHandle OpenProcess(uint access, bool inherit, int pid);

    [DllImport("kernel32")]
    private static extern bool IsWow64Process(SafeProcessHandle process, out bool isNarrow);

    [DllImport("kernel32")]
    private static extern bool ReadProcessMemory(SafeProcessHandle process, ulong address, byte* bytes, nint count, out nint read);

    [DllImport("kernel32")]
    private static extern nint VirtualQueryEx(SafeProcessHandle process, ulong address, out Region region, nint bytes);

    [DllImport("kernel32", EntryPoint = "K32GetMappedFileNameW")]
    private static extern int GetMappedFileName(SafeProcessHandle process, ulong address, char* path, int length);
}
