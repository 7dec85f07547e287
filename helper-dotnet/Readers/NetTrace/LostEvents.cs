using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.NetTrace;

/// <summary>Counts the gaps in each capturing thread's sequence numbers, which wrap at 2^32.</summary>
internal sealed class LostEvents
{
    private IndexTable threads = new(Limits.Threads, "threads");
    private uint[] lastSequence = new uint[64];

    public long Count { get; private set; }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void OnEvent(ulong captureThreadId, uint sequence)
    {
        ref uint last = ref Last(captureThreadId);
        // A restart at 1 is a new thread that was given an old thread's id.
        if (sequence != 1)
        {
            Count += Math.Max(0, (int)(sequence - last - 1));
        }
        last = sequence;
    }

    /// <summary>A sequence point shows the loss of a thread's latest events, which no later event would reveal.</summary>
    public void OnCheckpoint(ulong captureThreadId, uint sequence)
    {
        ref uint last = ref Last(captureThreadId);
        if ((int)(sequence - last) > 0)
        {
            Count += sequence - last;
            last = sequence;
        }
    }

    /// <summary>Takes the content of such a block, before version 6.</summary>
    public void OnSequencePoint(ByteReader reader)
    {
        reader.Skip(8); // time
        for (uint left = reader.U32(); left > 0; left--)
        {
            OnCheckpoint(reader.U64(), reader.U32());
        }
    }

    public void Forget(ulong captureThreadId) => Last(captureThreadId) = 0;

    public void ForgetAll()
    {
        Array.Clear(lastSequence, 0, threads.Count);
        threads = new IndexTable(Limits.Threads, "threads");
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private ref uint Last(ulong threadId)
    {
        int index = threads.Intern(threadId);
        if (index == lastSequence.Length)
        {
            Array.Resize(ref lastSequence, index * 2);
        }
        return ref lastSequence[index];
    }
}
