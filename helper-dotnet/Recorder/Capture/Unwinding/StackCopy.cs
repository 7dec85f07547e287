using System.Runtime.InteropServices;

namespace Dotflame.Decoder.Capture.Unwinding;

/// <summary>
/// The top of a thread's stack as it was at a sample. Frames beyond the copy are read from the program, but only while
/// the outermost ones of the copy are still there, which shows that the thread has not returned into them.
/// </summary>
internal sealed class StackCopy(AddressSpace memory)
{
    private const int MostBytes = 16 << 20;
    private const int LeastReadBytes = 16 << 10;
    private const int FramesToCompare = 4;
    private readonly ulong[] latestReturnSlots = new ulong[FramesToCompare];
    private byte[] bytes = new byte[64 << 10];
    private int length;
    private int returnCount;

    public ulong Start { get; private set; }

    /// <summary>A word was asked for that could not be had. Whoever tries again resets this.</summary>
    public bool HasFailed { get; set; }

    public void Take(ulong stackPointer, ReadOnlySpan<byte> copy)
    {
        Begin(stackPointer, copy.Length);
        copy.CopyTo(bytes);
        length = copy.Length;
    }

    /// <summary><paramref name="top"/> is where the thread's last whole stack ended, or 0.</summary>
    public void Read(ulong stackPointer, ulong top)
    {
        int count = top - stackPointer < MostBytes ? (int)(top - stackPointer) : 64 << 10;
        Begin(stackPointer, count);
        length = memory.Read(stackPointer, bytes.AsSpan(0, count));
    }

    public void NoteFrame(ulong frameBase) => latestReturnSlots[returnCount++ % FramesToCompare] = frameBase - sizeof(ulong);

    /// <summary>Each time that the answer is no, it may have cost several system calls.</summary>
    public bool Reaches(ulong address) => address - Start is < MostBytes and ulong offset && ((int)offset + sizeof(ulong) <= length || TryExtendTo((int)offset + sizeof(ulong)));

    public ulong Word(ulong address)
    {
        if (!Reaches(address))
        {
            HasFailed = true;
            return 0;
        }
        return MemoryMarshal.Read<ulong>(bytes.AsSpan((int)(address - Start)));
    }

    private void Begin(ulong stackPointer, int count)
    {
        (Start, HasFailed, returnCount) = (stackPointer, false, 0);
        bytes = bytes.Length < count ? new byte[count * 2] : bytes;
    }

    private bool TryExtendTo(int needed)
    {
        int wanted = Math.Max(needed, length + Math.Max(length, LeastReadBytes));
        if (bytes.Length < wanted)
        {
            Array.Resize(ref bytes, wanted);
        }
        int read = memory.Read(Start + (ulong)length, bytes.AsSpan(length, wanted - length));
        foreach (ulong slot in latestReturnSlots.AsSpan(0, Math.Min(returnCount, FramesToCompare)))
        {
            if (slot - Start < (ulong)length && memory.Read<ulong>(slot) != MemoryMarshal.Read<ulong>(bytes.AsSpan((int)(slot - Start))))
            {
                return false;
            }
        }
        length += read;
        return length >= needed;
    }
}
