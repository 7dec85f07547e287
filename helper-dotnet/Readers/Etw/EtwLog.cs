using System.Runtime.InteropServices;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Etw;

/// <summary>
/// The events that matter, in time order, each waiting for its stack. A stack follows its event in up to two halves, and a
/// key's meaning may come only at the end of the file, so nothing is passed on before then.
/// </summary>
internal sealed class EtwLog(ulong kernelStart)
{
    private struct Entry
    {
        public EtwThread Thread;
        public long Ticks;
        public int Previous;
        public StackPart? Kernel;
        public StackPart? User;

        /// <summary>Null for a row of time.</summary>
        public EventType? Type;

        /// <summary>A payload's place, or a row's start in ticks.</summary>
        public long Offset;

        /// <summary>A payload's bytes, or a sample's interval in units of 100 ns.</summary>
        public int Length;
        public byte SampleType;
        public ulong Address;
    }

    /// <summary>A stack follows its event closely, and a search for one that was not kept must end.</summary>
    private const int MostStepsBack = 64;
    private readonly List<Entry> entries = [];

    public PayloadStore Payloads { get; } = new();
    public EtwStacks Stacks { get; } = new();

    public void AddSample(EtwThread thread, long ticks, ulong address, int interval, bool isIdle)
    {
        if (address < kernelStart)
        {
            // It has left the kernel, so the half that was due is lost.
            thread.InKernel.Clear();
        }
        Add(new Entry { Thread = thread, Ticks = ticks, Address = address, Length = interval, SampleType = isIdle ? SampleCollector.OffCpuType : SampleCollector.OnCpuType });
    }

    /// <summary>The stack with which a thread comes back is the one in which it waited.</summary>
    public void AddWait(EtwThread thread, long ticks, long sinceTicks, byte type) =>
        Add(new Entry { Thread = thread, Ticks = ticks, Offset = sinceTicks, Length = -1, SampleType = type });

    public int AddEvent(EtwThread thread, long ticks, EventType type, ReadOnlySpan<byte> payload) =>
        Add(new Entry { Thread = thread, Ticks = ticks, Type = type, Offset = Payloads.Add(payload), Length = payload.Length });

    public void AddStack(EtwThread thread, long eventTicks, ulong[] addresses)
    {
        int kernelCount = Array.FindLastIndex(addresses, address => address >= kernelStart) + 1;
        if (kernelCount > 0)
        {
            AddKernelHalf(thread, eventTicks, Stacks.Intern(addresses[..kernelCount]));
        }
        if (kernelCount < addresses.Length)
        {
            AddUserHalf(thread, eventTicks, Stacks.Intern(kernelCount == 0 ? addresses : addresses[kernelCount..]));
        }
    }

    public void AddKernelHalf(EtwThread thread, long eventTicks, StackPart half)
    {
        if (Find(thread, eventTicks) is >= 0 and int index)
        {
            At(index).Kernel = half;
            thread.InKernel.Add(index);
        }
    }

    public void AddUserHalf(EtwThread thread, long eventTicks, StackPart half)
    {
        if (Find(thread, eventTicks) is >= 0 and int own)
        {
            At(own).User = half;
        }
        foreach (int index in thread.InKernel)
        {
            At(index).User ??= half;
        }
        thread.InKernel.Clear();
    }

    /// <summary>The CLR's own walk has only managed frames, so the system's stack replaces it.</summary>
    public void AddClrStack(int index, ulong[] addresses) => At(index).User ??= Stacks.Intern(addresses);

    public void Replay(EventSink sink, EtwThreads threads, int usualInterval, Action<double> progress)
    {
        TraceHeader header = sink.Header;
        var addresses = new List<ulong>();
        bool trustsKeys = !HasStaleKeys();
        for (int index = 0; index < entries.Count; index++)
        {
            ref Entry entry = ref At(index);
            bool isSample = entry is { Type: null, Length: >= 0 };
            JoinHalves(entry, trustsKeys, addresses);
            var current = new TraceEvent { Thread = threads.Resolve(entry.Thread), Ticks = entry.Ticks, InlineStack = MemoryMarshal.AsBytes(CollectionsMarshal.AsSpan(addresses)) };
            if (entry.Type is EventType type)
            {
                sink.Add(current with { Type = type, Payload = Payloads.At(entry.Offset, entry.Length), PayloadFileOffset = entry.Offset });
            }
            else
            {
                double startMs = header.MsSinceStart(isSample ? entry.Ticks : entry.Offset);
                double weightMs = isSample ? (entry.Length > 0 ? entry.Length : usualInterval) / 1e4 : Math.Max(0, header.MsSinceStart(entry.Ticks) - startMs);
                sink.Samples.AddKernelRow(current.Thread, sink.Stacks.NodeOf(current), startMs, weightMs, entry.SampleType, isSample ? 1u : 0);
                sink.NoteTime(entry.Ticks);
            }
            if ((index & 0xFFF) == 0)
            {
                progress((double)index / entries.Count);
            }
        }
    }

    /// <summary>
    /// A sample's stack begins at its own address. Where many do not, the trace was filtered and has lost the events that
    /// retire keys, so a key's one definition is of some later stack.
    /// </summary>
    public bool HasStaleKeys()
    {
        (long keyed, long misfits) = (0, 0);
        foreach (ref Entry entry in CollectionsMarshal.AsSpan(entries))
        {
            if (entry.SampleType == SampleCollector.OnCpuType && Innermost(entry) is { IsKeyed: true, Addresses: [ulong first, ..] })
            {
                (keyed, misfits) = (keyed + 1, misfits + (first == entry.Address ? 0 : 1));
            }
        }
        return misfits > keyed / 4 + 5;
    }

    private StackPart? Innermost(in Entry sample) => sample.Address >= kernelStart ? sample.Kernel : sample.User;

    /// <summary>A sample has at least its own address.</summary>
    private void JoinHalves(in Entry entry, bool trustsKeys, List<ulong> addresses)
    {
        bool isSample = entry.SampleType == SampleCollector.OnCpuType;
        StackPart? confirmed = isSample && Innermost(entry) is { Addresses: [ulong first, ..] } part && first == entry.Address ? part : null;
        ulong[] Trusted(StackPart? half) => half is not null && (trustsKeys || !half.IsKeyed || half == confirmed) ? half.Addresses : [];
        addresses.Clear();
        addresses.AddRange(Trusted(entry.Kernel));
        if (isSample && addresses.Count == 0 && (entry.Address >= kernelStart || Trusted(entry.User).Length == 0))
        {
            addresses.Add(entry.Address);
        }
        addresses.AddRange(Trusted(entry.User));
    }

    private ref Entry At(int index) => ref CollectionsMarshal.AsSpan(entries)[index];

    private int Add(Entry entry)
    {
        Limits.Check(entries.Count + 1L, Limits.TaskEvents, "samples, context switches and events of the CLR");
        entries.Add(entry with { Previous = entry.Thread.LastEntry });
        return entry.Thread.LastEntry = entries.Count - 1;
    }

    private int Find(EtwThread thread, long ticks)
    {
        int index = thread.LastEntry;
        for (int step = 0; index >= 0 && At(index).Ticks > ticks && step < MostStepsBack; step++)
        {
            index = At(index).Previous;
        }
        return index >= 0 && At(index).Ticks == ticks ? index : -1;
    }
}
