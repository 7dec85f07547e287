using System.Runtime.InteropServices;
using System.Text;
using Dotflame.Decoder.Dumps;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Finds what a program died of. Any thread may be handling an exception, so the dump's own record must say which one crashed.</summary>
internal static class CrashReader
{
    private const int MostExceptions = 16, MostFrames = 200, ElfNotes = 4, ThreadStatus = 1, ExceptionStream = 6, StartupInfoBytes = 104, NearBytes = 2048;

    public static Crash? Read(ClrRuntime runtime, InputFile file, StackPlaces places)
    {
        if ((FindFault(file) ?? FindDumpingThread(runtime)) is not var (id, signal))
        {
            return null;
        }
        var names = new FrameNames();
        List<CrashException> exceptions = [];
        ClrThread? crashed = runtime.Threads.FirstOrDefault(thread => thread.OSThreadId == id);
        // The runtime aborts for an exception that nobody catches. Another signal is a fault in native code.
        for (ClrException? error = signal is null or "SIGABRT" ? crashed?.CurrentException : null;
            error is not null && exceptions.Count < MostExceptions; error = error.AsObject().Get("_innerException") is ClrObject { IsException: true } inner ? inner.AsException() : null)
        {
            // That of FailFast or a stack overflow was never thrown, so it is where its thread stands.
            bool isUnthrown = exceptions.Count == 0 && !error.EnumerateExceptionStackTrace().Any();
            ClrStackFrame[] frames = [.. (isUnthrown ? crashed!.EnumerateStackTrace() : error.EnumerateExceptionStackTrace()).Where(frame => frame.Method is not null).Take(MostFrames)];
            IEnumerable<string> outer = [];
            // Any call can be the one that finds no room. The cause is those that recur.
            if (error.Type.Name == "System.StackOverflowException" && frames.GroupBy(frame => frame.InstructionPointer).Where(calls => calls.Count() > 1).ToArray() is [_, ..] recurring)
            {
                frames = [.. recurring.Select(calls => calls.First())];
                outer = BeyondRecursion(crashed!, [.. recurring.Select(calls => calls.Key)], names);
            }
            exceptions.Add(new CrashException(error.Type.Name ?? "?", $"0x{error.Address:x}")
            {
                Frames = [.. frames.Select(frame => names.Of(frame.Method!)), .. outer],
                Place = places.Of(frames, back: isUnthrown ? 1u : 0),
            });
        }
        return signal is null && exceptions.Count == 0 ? null : new Crash(id, signal, exceptions);
    }

    /// <summary>One frame for all later rounds, and then those that began it.</summary>
    private static IEnumerable<string> BeyondRecursion(ClrThread thread, HashSet<ulong> recurring, FrameNames names)
    {
        const int DeepestStack = 2_000_000;
        ClrStackFrame[] all = [.. thread.EnumerateStackTrace(includeContext: false, DeepestStack).Where(frame => frame.Method is not null)];
        (int first, int last) = (Array.FindIndex(all, IsOfRecursion), Array.FindLastIndex(all, IsOfRecursion));
        bool IsOfRecursion(ClrStackFrame frame) => recurring.Contains(frame.InstructionPointer);
        return [$"[{last + 1 - first - recurring.Count} more frames of this recursion]", .. all.Skip(last + 1).Take(MostFrames).Select(frame => names.Of(frame.Method!))];
    }

    /// <summary>On Windows, createdump writes no such record. But the thread that crashed waits for it, and still has the blank STARTUPINFO and the command line that started it.</summary>
    private static (uint Thread, string? Signal)? FindDumpingThread(ClrRuntime runtime)
    {
        // The runtime's own reader has other registers for a thread that throws.
        IDataReader memory = ((ContextReader)runtime.DataTarget.DataReader).Source;
        byte[] Near(ulong address)
        {
            byte[] bytes = new byte[NearBytes];
            memory.Read(address, bytes);
            return bytes;
        }
        bool HasStartedIt(uint thread)
        {
            byte[] top = [.. ThreadRegisters.Of(memory, thread), .. Near(ThreadRegisters.StackPointer(memory, thread))];
            return top.AsSpan().IndexOf([(byte)StartupInfoBytes, .. new byte[StartupInfoBytes - 1]]) >= 0
                && MemoryMarshal.Cast<byte, ulong>(top).ToArray().Any(word => Encoding.Unicode.GetString(Near(word)).Split('\0')[0].Contains("createdump.exe"));
        }
        return memory.TargetPlatform == OSPlatform.Windows && runtime.Threads.FirstOrDefault(thread => thread.CurrentException is not null && HasStartedIt(thread.OSThreadId)) is ClrThread crashed ? (crashed.OSThreadId, null) : null;
    }

    /// <summary>ClrMD gives neither a core file's signal nor a minidump's record of an exception.</summary>
    private static (uint Thread, string? Signal)? FindFault(InputFile file)
    {
        long Number(long offset, int bytes) => offset < 0 || offset > file.Length - bytes ? 0 : (long)new ByteReader(file.Read(offset, bytes)).Unsigned(bytes);
        if (file.Read(0, 5) is [(byte)'M', ..])
        {
            long entry = Enumerable.Range(0, (int)Math.Min(Number(8, 4), 1000)).Select(index => Number(12, 4) + 12L * index).FirstOrDefault(each => Number(each, 4) == ExceptionStream);
            // Tools write a breakpoint there when they take a dump of a running program.
            return entry > 0 && Number(entry + 8, 4) is long record && Number(record + 8, 4) >= 0xC0000000 ? ((uint)Number(record, 4), null) : null;
        }
        long header = Number(32, 8);
        if (file.Read(0, 5) is not [0x7F, .., 2] || Number(header, 4) != ElfNotes)
        {
            return null;
        }
        for (long note = Number(header + 8, 8), end = Math.Min(file.Length, note + Number(header + 32, 8)); note >= 0 && note < end;)
        {
            long body = note + 12 + ((Number(note, 4) + 3) & ~3);
            if (Number(note + 8, 4) == ThreadStatus && Number(body + 12, 2) switch { 4 => "SIGILL", 6 => "SIGABRT", 7 => "SIGBUS", 8 => "SIGFPE", 11 => "SIGSEGV", _ => null } is string signal)
            {
                return ((uint)Number(body + 32, 4), signal);
            }
            note = body + ((Number(note + 4, 4) + 3) & ~3);
        }
        return null;
    }
}
