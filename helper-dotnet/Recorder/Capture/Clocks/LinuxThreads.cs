using System.Buffers.Text;
using System.Diagnostics;

namespace Dotflame.Decoder.Capture.Clocks;

/// <summary><paramref name="tid"/> is its id in our pid namespace, and <paramref name="id"/> the one that the trace holds.</summary>
internal sealed class LinuxThread(int tid, ulong id, string folder, bool hasSchedstat) : IDisposable
{
    private readonly ThreadFile file = new($"{folder}/{(hasSchedstat ? "schedstat" : "stat")}");

    public int Tid { get; } = tid;
    public string Folder { get; } = folder;
    public ThreadTimes Times { get; private set; } = new(id, 0, null);

    /// <summary>How often it has been given a core.</summary>
    public long Turns { get; private set; }

    /// <summary>When a reading last found that it had run.</summary>
    public long MovedAt { get; set; }

    /// <summary>False once it has ended.</summary>
    public bool Read()
    {
        Span<byte> text = stackalloc byte[hasSchedstat ? 64 : 1024];
        text = text[..file.Read(text)];
        if (text.IsEmpty)
        {
            return false;
        }
        (ThreadTimes times, long turns) = hasSchedstat
            ? (new ThreadTimes(id, Next(ref text), Next(ref text)), Next(ref text))
            : (new ThreadTimes(id, LinuxThreads.StatNs(System.Text.Encoding.UTF8.GetString(text)), null), 0);
        // A file that is opened anew may be that of a later thread with the same id.
        if (times.ProcessorNs < Times.ProcessorNs)
        {
            return false;
        }
        MovedAt = times != Times || turns != Turns ? Stopwatch.GetTimestamp() : MovedAt;
        (Times, Turns) = (times, turns);
        return true;
    }

    public void Dispose() => file.Dispose();

    private static long Next(ref Span<byte> text)
    {
        _ = Utf8Parser.TryParse(text, out long number, out int length);
        text = text[Math.Min(text.Length, length + 1)..];
        return number;
    }
}

/// <summary>
/// The threads of a process, at a cost that follows their wake-ups and not their number. Only those that ran lately are
/// read. The others are searched when the process's clock has gained more than those explain.
/// </summary>
internal sealed class LinuxThreads(string folder, bool sharesIds, Func<long?> readExactProcessNs) : IDisposable
{
    /// <summary>`stat` counts in USER_HZ, which is 100 wherever .NET runs.</summary>
    private const long NsPerStatTick = 10_000_000;

    private static readonly long RecentTicks = Stopwatch.Frequency;

    /// <summary>Reading the process's clock is part of a search, since the kernel adds up all threads for it.</summary>
    private readonly Budget searches = new(parts: 100);
    private readonly Dictionary<int, LinuxThread> all = [];

    /// <summary>Those that ran last come last.</summary>
    private readonly List<LinuxThread> dormant = [];

    private long nextSearchAt;

    public event Action<LinuxThread>? Ended;

    /// <summary>A kernel that keeps no such statistics has no file, or one of zeros.</summary>
    public bool HasSchedstat { get; } = KernelFile.Text($"{folder}/schedstat") is string text && !text.StartsWith("0 0 0", StringComparison.Ordinal);
    public IReadOnlyDictionary<int, LinuxThread> All => all;
    public List<LinuxThread> Recent { get; } = [];

    /// <summary>The sum of the latest readings, and what threads used that had ended before they were read.</summary>
    public long UsedNs { get; private set; }

    /// <summary>How often threads have been given a core between two of their readings.</summary>
    public long TurnsSeen { get; private set; }

    /// <summary>NSpid lists an id for each namespace, from ours inwards. The trace holds the last.</summary>
    public static long? InnermostId(string folder) => KernelFile.Field(KernelFile.Text($"{folder}/status"), "NSpid:");

    /// <summary>User and system time are fields 14 and 15. Field 2, the name, may hold spaces and brackets.</summary>
    public static long StatNs(string text)
    {
        string[] fromThird = text[(text.LastIndexOf(')') + 2)..].Split(' ');
        return (long.Parse(fromThird[11]) + long.Parse(fromThird[12])) * NsPerStatTick;
    }

    public ulong? IdOf(int tid) => sharesIds ? (ulong)tid : all.GetValueOrDefault(tid)?.Times.Id ?? (ulong?)InnermostId($"{folder}/task/{tid}");

    public IEnumerable<int> ListTids() => KernelFile.Folders($"{folder}/task").Select(thread => int.Parse(Path.GetFileName(thread)));

    public void Refresh()
    {
        long start = Stopwatch.GetTimestamp();
        if (start < nextSearchAt)
        {
            ReadRecent(start);
            return;
        }
        searches.Begin();
        // Read before the threads, so that what they run meanwhile cannot pass for a sleeper's waking.
        long? processNs = HasSchedstat ? readExactProcessNs() : null;
        ReadRecent(start);
        bool IsExplained() => processNs <= UsedNs;
        for (int index = dormant.Count - 1; index >= 0 && !IsExplained(); index--)
        {
            LinuxThread thread = dormant[index];
            bool isAlive = Read(thread);
            if (!isAlive || thread.MovedAt >= start)
            {
                dormant.RemoveAt(index);
                Recent.AddRange(isAlive ? [thread] : []);
            }
        }
        bool isFirst = all.Count == 0;
        if (isFirst || !IsExplained())
        {
            // A listing can skip a thread while another ends, so only a failed read says that one is gone.
            foreach (int tid in ListTids().Where(tid => !all.ContainsKey(tid)))
            {
                Open(tid, isFirst);
            }
            UsedNs = Math.Max(UsedNs, processNs ?? 0);
        }
        searches.End();
        nextSearchAt = start + searches.RestNs;
    }

    /// <summary>False once the thread has ended.</summary>
    public bool Read(LinuxThread thread)
    {
        (long beforeNs, long turnsBefore) = (thread.Times.ProcessorNs, thread.Turns);
        if (all.ContainsKey(thread.Tid) && thread.Read())
        {
            UsedNs += thread.Times.ProcessorNs - beforeNs;
            TurnsSeen += turnsBefore == 0 ? 0 : thread.Turns - turnsBefore;
            return true;
        }
        if (all.Remove(thread.Tid))
        {
            thread.Dispose();
            Ended?.Invoke(thread);
        }
        return false;
    }

    public void Dispose()
    {
        foreach (LinuxThread thread in all.Values)
        {
            thread.Dispose();
        }
    }

    private void ReadRecent(long now) => Recent.RemoveAll(thread => !Read(thread) || Retire(thread, now));

    private bool Retire(LinuxThread thread, long now)
    {
        bool rests = now - thread.MovedAt > RecentTicks;
        if (rests)
        {
            dormant.Add(thread);
        }
        return rests;
    }

    private void Open(int tid, bool wasThere)
    {
        if (IdOf(tid) is ulong id)
        {
            LinuxThread thread = all[tid] = new LinuxThread(tid, id, $"{folder}/task/{tid}", HasSchedstat);
            Recent.AddRange(Read(thread) ? [thread] : []);
            thread.MovedAt = wasThere ? 0 : thread.MovedAt;
        }
    }
}
