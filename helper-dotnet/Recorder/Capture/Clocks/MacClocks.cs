using System.Runtime.InteropServices;
using System.Text;

namespace Dotflame.Decoder.Capture.Clocks;

/// <summary>
/// Asks proc_pidinfo, as XNU's bsd/sys/proc_info.h lays it out. The runtime writes pthread_threadid_np's ids, so the
/// flavors that go by those are used; the better known ones go by a thread's address.
/// </summary>
internal sealed class MacClocks(int pid) : SystemClocks(pid)
{
    private const int TaskInfo = 4;
    private const int ThreadId64Info = 15;
    private const int ListThreadIds = 28;
    private const int TaskInfoWords = 12;
    private const int ThreadInfoWords = 14;
    private const int WordsBeforeName = 6;
    private readonly double nsPerMachUnit = GetTimeBase(out TimeBase ratio) == 0 ? (double)ratio.Numerator / ratio.Denominator : 1;
    private long[] ids = new long[256];

    public override List<ThreadTimes> ReadThreads()
    {
        int count;
        while ((count = Ask(ListThreadIds, 0, ids)) == ids.Length)
        {
            ids = new long[ids.Length * 2];
        }
        var times = new List<ThreadTimes>();
        var info = new long[ThreadInfoWords];
        foreach (long id in ids.AsSpan(0, count))
        {
            // pth_user_time and pth_system_time are nanoseconds on every processor.
            if (Ask(ThreadId64Info, (ulong)id, info) == info.Length)
            {
                times.Add(new ThreadTimes((ulong)id, info[0] + info[1], null));
            }
        }
        return times;
    }

    /// <summary>pti_total_user and pti_total_system are in Mach units, which on Arm are not nanoseconds.</summary>
    public override long? ReadProcessNs()
    {
        var info = new long[TaskInfoWords];
        return Ask(TaskInfo, 0, info) == info.Length ? (long)((info[2] + info[3]) * nsPerMachUnit) : null;
    }

    public override string? ReadName(ulong threadId)
    {
        var info = new long[ThreadInfoWords];
        return Ask(ThreadId64Info, threadId, info) == info.Length
            ? Encoding.UTF8.GetString(MemoryMarshal.AsBytes(info.AsSpan(WordsBeforeName))).Split('\0')[0]
            : null;
    }

    /// <summary>Returns the number of words that were filled.</summary>
    private int Ask(int flavor, ulong argument, long[] words) => Math.Max(0, GetInfo(OwnPid, flavor, argument, words, words.Length * sizeof(long))) / sizeof(long);

    private readonly record struct TimeBase(uint Numerator, uint Denominator);

    [DllImport("/usr/lib/libproc.dylib", EntryPoint = "proc_pidinfo")]
    private static extern int GetInfo(int pid, int flavor, ulong argument, [Out] long[] buffer, int bytes);

    [DllImport("/usr/lib/libSystem.dylib", EntryPoint = "mach_timebase_info")]
    private static extern int GetTimeBase(out TimeBase ratio);
}
