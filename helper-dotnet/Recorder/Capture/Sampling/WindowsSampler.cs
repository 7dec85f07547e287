using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.Capture.Unwinding;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Capture.Sampling;

/// <summary>At random moments, suspends each thread that ran lately for as long as it takes to copy its stack.</summary>
internal sealed unsafe partial class WindowsSampler(WindowsMemory memory, WindowsClocks clocks, AddedEvents events) : Sampler(memory, events)
{
    private sealed class Watched(uint id, nint handle)
    {
        public uint Id { get; } = id;
        public nint Handle { get; } = handle;
        public long Used { get; set; } = -1;
        public long MovedAt { get; set; }
        public ulong StackTop { get; set; }
        public (ulong Pc, ulong Sp) Place { get; set; }
        public ulong[]? WaitsIn { get; set; }
    }

    public const string Engine = "suspend";
    private const int StepMs = 8;
    private const int StepsBetweenListings = 6;
    private const uint SuspendAndQuery = 0x2 | 0x8 | 0x40;
    private readonly Dictionary<uint, Watched> threads = [];
    private readonly Dictionary<ulong, string?> systemCalls = [];
    private readonly ResumeGuard guard = new();
    private long steps;
    private long previousStep = Stopwatch.GetTimestamp();

    public override string Name => Engine;

    /// <summary>The DWARF numbers of a CONTEXT from Rax on.</summary>
    private static ReadOnlySpan<byte> Numbers => [0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15, 16];

    public override void Start() => _ = BeginTimerPeriod(1);

    public override void Step()
    {
        if (steps++ % StepsBetweenListings == 0)
        {
            ListThreads();
        }
        Thread.Sleep((int)Jittered(StepMs));
        long now = Stopwatch.GetTimestamp();
        // A thread that wakes only briefly may not move its clock, so one of the others is looked at too, each in turn.
        int turn = (int)(steps % Math.Max(1, threads.Count));
        foreach (Watched thread in threads.Values.Where((each, index) => index == turn || now - each.MovedAt < Stopwatch.Frequency))
        {
            Sample(thread, now - previousStep);
        }
        previousStep = now;
    }

    public override void Dispose()
    {
        foreach (Watched thread in threads.Values)
        {
            WindowsClocks.CloseHandle(thread.Handle);
        }
        guard.Dispose();
        memory.Process.Dispose();
    }

    [GeneratedRegex("Wait|Delay|RemoveIoCompletion|GetMessage")]
    private static partial Regex WaitingCall();

    private void ListThreads()
    {
        var ended = new HashSet<uint>(threads.Keys);
        foreach ((uint id, long usedNs) in WindowsClocks.ListThreads(memory.Process))
        {
            // The threads that write the trace are of no interest, and Wine kills one that is suspended in a long write.
            if (!ended.Remove(id) && SystemThreads.KindOf(clocks.ReadName(id)) != SystemThreads.Profiler && OpenThread(SuspendAndQuery, inherit: false, id) is not 0 and nint handle)
            {
                threads[id] = new Watched(id, handle);
            }
            if (threads.TryGetValue(id, out Watched? thread) && thread.Used != usedNs)
            {
                (thread.Used, thread.MovedAt) = (usedNs, Stopwatch.GetTimestamp());
            }
        }
        foreach (uint id in ended)
        {
            threads.Remove(id, out Watched? thread);
            WindowsClocks.CloseHandle(thread!.Handle);
            AddEnd(id);
        }
    }

    private void Sample(Watched thread, long weightTicks)
    {
        long now = Stopwatch.GetTimestamp();
        if (Copy(thread) is not Registers registers)
        {
            return;
        }
        string? call = SystemCallAt(registers[Registers.Pc]);
        // Any other call is taken for work until it is met twice in a row.
        bool waits = call is not null && (WaitingCall().IsMatch(call) || (thread.Place == (registers[Registers.Pc], registers[Registers.Sp]) && !call.Contains("Yield")));
        ulong[] stack = Unwinder.Walk(registers, isInKernel: call is not null && !waits);
        (thread.Place, thread.StackTop) = ((registers[Registers.Pc], registers[Registers.Sp]), Unwinder.Top == 0 ? thread.StackTop : Unwinder.Top);
        if (waits && stack.AsSpan().SequenceEqual(thread.WaitsIn))
        {
            return;
        }
        if (waits)
        {
            AddWaiting(thread.Id, now, stack);
        }
        else
        {
            if (thread.WaitsIn is not null)
            {
                AddWoke(thread.Id, now);
            }
            AddRunning(thread.Id, now, stack, weightTicks);
        }
        (thread.WaitsIn, thread.MovedAt) = (waits ? stack : null, now);
    }

    private Registers? Copy(Watched thread)
    {
        const int ContextBytes = 1232, FlagsOffset = 0x30, RaxOffset = 0x78, ControlAndInteger = 0x100003;
        byte* room = stackalloc byte[ContextBytes + 16];
        byte* context = (byte*)(((nint)room + 15) & ~15);
        *(int*)(context + FlagsOffset) = ControlAndInteger;
        if (!guard.TrySuspend(thread.Id, thread.Handle))
        {
            return null;
        }
        try
        {
            if (!GetThreadContext(thread.Handle, context))
            {
                return null;
            }
            Registers registers = Registers.From(new ReadOnlySpan<ulong>(context + RaxOffset, Numbers.Length), Numbers);
            Unwinder.Stack.Read(registers[Registers.Sp], thread.StackTop);
            return registers;
        }
        finally
        {
            guard.Resume(thread.Handle);
        }
    }

    /// <summary>A thread in the kernel stands in one of the small functions by which these two libraries enter it.</summary>
    private string? SystemCallAt(ulong address)
    {
        if (!memory.HoldsCode(address, out Image? image) || ProgramName.FileName(image?.Path ?? "").ToLowerInvariant() is not ("ntdll.dll" or "win32u.dll"))
        {
            return null;
        }
        const int LongestBytes = 32;
        return systemCalls.TryGetValue(address, out string? known) ? known
            : systemCalls[address] = image!.ReadSymbols().FirstOrDefault(symbol => symbol.Bytes <= LongestBytes && address - symbol.Start < symbol.Bytes && symbol.Name.StartsWith("Nt", StringComparison.Ordinal)).Name;
    }

    [DllImport("kernel32")]
    private static extern nint OpenThread(uint access, bool inherit, uint id);

    [DllImport("kernel32")]
    private static extern bool GetThreadContext(nint thread, byte* context);

    [DllImport("winmm", EntryPoint = "timeBeginPeriod")]
    private static extern uint BeginTimerPeriod(uint ms);
}
