using Dotflame.Decoder.Lines;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Finds what a program died of. Any thread may be handling an exception, so the dump's own record must say which one crashed.</summary>
internal static class CrashReader
{
    private const int MostExceptions = 16, MostFrames = 200, ElfNotes = 4, ThreadStatus = 1, ExceptionStream = 6;

    public static Crash? Read(ClrRuntime runtime, InputFile file, PdbFinder pdbs)
    {
        if (FindFault(file) is not var (id, signal))
        {
            return null;
        }
        var names = new FrameNames();
        List<CrashException> exceptions = [];
        // The runtime aborts for an exception that nobody catches. Another signal is a fault in native code.
        for (ClrException? error = signal is null or "SIGABRT" ? runtime.Threads.FirstOrDefault(thread => thread.OSThreadId == id)?.CurrentException : null;
            error is not null && exceptions.Count < MostExceptions; error = error.AsObject().Get("_innerException") is ClrObject { IsException: true } inner ? inner.AsException() : null)
        {
            ClrStackFrame[] frames = [.. error.EnumerateExceptionStackTrace().Where(frame => frame.Method is not null).Take(MostFrames)];
            LinePoint? place = frames.Select(frame => LineOf(frame, pdbs)).FirstOrDefault(point => point is not null);
            exceptions.Add(new CrashException(error.Type.Name ?? "?", $"0x{error.Address:x}", place is null ? null : ProgramName.FileName(place.File!.Path), place?.Line)
            {
                Frames = [.. frames.Select(frame => names.Of(frame.Method!))],
            });
        }
        return signal is null && exceptions.Count == 0 ? null : new Crash(id, signal, exceptions);
    }

    private static LinePoint? LineOf(ClrStackFrame frame, PdbFinder pdbs) =>
        frame.Method!.Type?.Module is { Name: string path, Pdb: PdbInfo pdb } && FrameNames.ILOffsetOf(frame.Method, frame.InstructionPointer) is int offset
            ? pdbs.Find(new ModuleIdentity(ProgramName.AssemblyName(path), path, pdb.Guid, pdb.Path))?.PointsOf(frame.Method.MetadataToken).LastOrDefault(point => point.Offset <= offset && point.File is not null)
            : null;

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
