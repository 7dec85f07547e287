using System.Diagnostics;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Capture.Unwinding;

/// <summary>Walks a stack through managed and native frames, each by its own unwind data.</summary>
internal sealed class Unwinder(AddressSpace memory)
{
    /// <summary>What is known of one address. Without a rule it is a stub, or native code that describes no frames.</summary>
    private sealed record Site(FrameRule? Rule, Image? Library);

    private const int MostFrames = 8000;
    private const int MostSearchedBytes = 16 << 10;
    private const int MostGuesses = 16;
    private const int MostSites = 1 << 19;
    private static readonly Site NoCode = new(null, null);
    private readonly Dictionary<ulong, Site> interrupted = [];
    private readonly Dictionary<ulong, Site> returns = [];
    private readonly List<ulong> frames = [];
    private readonly List<Image?> libraries = [];

    /// <summary>The addresses of the latest walk, on its wrong turns too.</summary>
    private readonly List<ulong> walked = [];

    /// <summary>When the time that second tries have taken is paid off.</summary>
    private long paidAt;
    private int guesses;

    public StackCopy Stack { get; } = new(memory);

    /// <summary>The library of each native address that a stack has held.</summary>
    public Dictionary<ulong, Image> NativeFrames { get; } = [];

    /// <summary>The stack pointer at the end of the latest walk, or 0 if that broke off.</summary>
    public ulong Top { get; private set; }

    /// <summary>The addresses of <see cref="Stack"/>, innermost first. The native frames that start a managed thread are left out.</summary>
    public ulong[] Walk(in Registers registers, bool isInKernel)
    {
        if (!TryWalk(registers))
        {
            TryAfresh(registers);
        }
        int count = Top == 0 || libraries.LastIndexOf(null) is not (>= 0 and int outermost) || frames[outermost] == SampledFrames.Stub ? frames.Count : outermost + 1;
        var stack = new List<ulong>(count + 2);
        if (isInKernel)
        {
            stack.Add(SampledFrames.Kernel);
        }
        for (int frame = 0; frame < count; frame++)
        {
            stack.Add(frames[frame]);
            if (libraries[frame] is Image library)
            {
                NativeFrames.TryAdd(frames[frame], library);
            }
        }
        return Top == 0 ? [.. stack, SampledFrames.Broken] : [.. stack];
    }

    private bool TryWalk(in Registers registers)
    {
        (Top, guesses) = (0, 0);
        CutTo(0);
        walked.Clear();
        return Climb(registers, isInCall: false);
    }

    /// <summary>Returns whether it reached the thread's start.</summary>
    private bool Climb(Registers registers, bool isInCall)
    {
        Stack.HasFailed = false;
        while (frames.Count < MostFrames)
        {
            ulong address = registers[Registers.Pc];
            Site site = SiteAt(address, isInCall);
            walked.Add(address);
            // To throw for a fault such as a null reference, the runtime makes a frame that returns to the faulting instruction.
            if (ReferenceEquals(site, NoCode) && guesses == 0 && libraries is [.., not null] && SiteAt(address, isInCall: false) is { Rule: not null, Library: null } faulted)
            {
                (site, isInCall) = (faulted, false);
            }
            if (ReferenceEquals(site, NoCode))
            {
                // Windows begins each thread in this library, with a return address of 0.
                Top = address == 0 && libraries is [.., Image last] && last.Path.EndsWith(@"\ntdll.dll", StringComparison.OrdinalIgnoreCase) ? registers[Registers.Sp] : 0;
                return Top != 0;
            }
            frames.Add(AddressToWrite(site, address, isInCall));
            libraries.Add(site.Library);
            if (site.Rule is { IsOutermost: true })
            {
                Top = registers[Registers.Sp];
                return true;
            }
            if (site.Rule is not FrameRule rule)
            {
                return GuessReturn(registers);
            }
            if (rule is { BaseExpression: null } && rule.BaseRegister == Registers.Fp && registers[Registers.Fp] == 0)
            {
                return GuessFramePointer(registers, rule);
            }
            ulong stackPointer = registers[Registers.Sp];
            if (!rule.TryStep(ref registers, Stack))
            {
                // Assembly, as OpenSSL's, may keep its frame's base below the stack pointer, where no copy reaches.
                (registers[Registers.Sp], registers[Registers.Fp]) = (stackPointer, 0);
                return !Registers.IsArm && libraries is [not null] && GuessReturn(registers);
            }
            if (Registers.IsArm && registers[Registers.Pc] == 0)
            {
                return GuessFramePointer(registers, FrameRule.OfChain);
            }
            Stack.NoteFrame(registers[Registers.Sp]);
            isInCall = !rule.IsSignalFrame;
        }
        return false;
    }

    /// <summary>
    /// A managed frame is written as a return address, which readers take to mean the instruction before it. A native one
    /// is written as an address inside its instruction, since its call may be the last thing in its function.
    /// </summary>
    private static ulong AddressToWrite(Site site, ulong address, bool isInCall) =>
        site.Library is not null ? (isInCall ? address - 1 : address)
        : site.Rule is null ? SampledFrames.Stub
        : Math.Min(isInCall ? address : address + 1, site.Rule.End - 1);

    /// <summary>Code without unwind data: its caller is the first return address from which the rest of the stack unwinds.</summary>
    private bool GuessReturn(Registers registers)
    {
        if (Registers.IsArm)
        {
            return Try(registers, FrameRule.OfLeaf) || GuessFramePointer(registers, FrameRule.OfChain);
        }
        for (ulong end = registers[Registers.Sp] + MostSearchedBytes; registers[Registers.Sp] < end && guesses < MostGuesses && Stack.Reaches(registers[Registers.Sp]); registers[Registers.Sp] += sizeof(ulong))
        {
            if (Try(registers, FrameRule.OfLeaf))
            {
                return true;
            }
        }
        return false;
    }

    /// <summary>The system tells only the stack pointer of a thread that waits, so the frame pointer is searched in the same way.</summary>
    private bool GuessFramePointer(Registers registers, FrameRule rule)
    {
        ulong start = Math.Max(registers[Registers.Fp], registers[Registers.Sp] + (ulong)rule.LeastFrameBytes);
        for (registers[Registers.Fp] = start; registers[Registers.Fp] < start + MostSearchedBytes && guesses < MostGuesses && Stack.Reaches(registers[Registers.Fp]); registers[Registers.Fp] += sizeof(ulong))
        {
            if (Try(registers, rule))
            {
                return true;
            }
        }
        return false;
    }

    private bool Try(Registers registers, FrameRule rule)
    {
        Stack.HasFailed = false;
        if (!rule.TryStep(ref registers, Stack) || ReferenceEquals(SiteAt(registers[Registers.Pc], isInCall: true), NoCode))
        {
            return false;
        }
        int count = frames.Count;
        guesses++;
        if (Climb(registers, isInCall: true))
        {
            return true;
        }
        CutTo(count);
        return false;
    }

    private void CutTo(int count)
    {
        frames.RemoveRange(count, frames.Count - count);
        libraries.RemoveRange(count, libraries.Count - count);
    }

    private Site SiteAt(ulong address, bool isInCall)
    {
        Dictionary<ulong, Site> known = isInCall ? returns : interrupted;
        if (known.TryGetValue(address, out Site? site))
        {
            return site;
        }
        if (!memory.HoldsCode(address, out Image? image))
        {
            return NoCode;
        }
        if (known.Count == MostSites)
        {
            known.Clear();
        }
        FrameRule? rule = RuleAt(isInCall ? address - 1 : address, image, isInCall);
        bool followsCall = !isInCall || rule is { IsSignalFrame: true } || (Registers.IsArm ? IsArmCall(memory.Read<uint>(address - 4)) : X64Code.EndInCall(memory.Read<ulong>(address - 8)));
        return known[address] = followsCall ? new Site(rule, image is { IsManaged: false } ? image : null) : NoCode;
    }

    private static bool IsArmCall(uint instruction) => instruction >> 26 == 0x25 || (instruction & 0xFEFFF000) == 0xD63F0000;

    private FrameRule? RuleAt(ulong address, Image? image, bool isInCall)
    {
        try
        {
            return image is null ? ManagedCode.RuleAt(memory, address, isInCall) : image.RuleAt(address, isInCall);
        }
        catch (DecodeException)
        {
            return null;
        }
    }

    /// <summary>
    /// A walk that breaks may have met new code, or followed an old rule, since the runtime reuses the memory of dynamic
    /// methods. With many threads a second try takes milliseconds, so those get a hundredth of the time, and more at first.
    /// </summary>
    private void TryAfresh(in Registers registers)
    {
        const int RestAfterTry = 100, SecondsOfCredit = 20;
        long start = Stopwatch.GetTimestamp();
        if (paidAt > start + SecondsOfCredit * Stopwatch.Frequency || !memory.Refresh())
        {
            return;
        }
        foreach (ulong address in walked)
        {
            returns.Remove(address);
            interrupted.Remove(address);
        }
        TryWalk(registers);
        paidAt = Math.Max(paidAt, start) + RestAfterTry * Math.Min(Stopwatch.GetTimestamp() - start, Stopwatch.Frequency / 200);
    }
}
