using Dotflame.Decoder.Capture;
using Dotflame.Decoder.Dumps;
using Dotflame.Decoder.Protocol;
using Dotflame.Decoder.Reach;

namespace Dotflame.Decoder.Stacks;

/// <summary>The `stacks` command. It tries one source, so that a debugger's library that crashes or hangs takes only this process with it.</summary>
internal static class StacksCommand
{
    public static int Run(int pid, string source, TimeSpan pauseLimit)
    {
        var status = new StatusLines(Console.OpenStandardOutput());
        MemoryRoom.VolunteerForKill();
        try
        {
            SourceTable sources = source == "sampler" ? new() : Container.SourcesOf(pid);
            StackReport ReadStacks(Moment moment) => RuntimeReader.Read(moment.Runtime, new HeapCursor(moment.Runtime.Heap), new StackPlaces(new(moment.Runtime, sources)), moment.Gap) with { PauseMs = moment.Pause.TotalMilliseconds, Room = moment.Room };
            StackReport report = source switch
            {
                "attach" => AttachedProcess.Read(pid, pauseLimit, needsAll: false, ReadStacks),
                "dump" => DumpedProcess.Read(pid, pauseLimit, ReadStacks),
                _ => SampledStacks.TakeAsync(pid).GetAwaiter().GetResult(),
            };
            status.Send(json => report.Write(json));
            return 0;
        }
        catch (Exception error)
        {
            status.Error(DecodeException.Unreadable, source == "sampler" && error is not StacksException ? RecordCommand.CauseOf(error, pid) : CauseOf(error));
            return 1;
        }
    }

    /// <summary>Only the type is shown: the runtime's own messages can hold folder paths.</summary>
    public static string CauseOf(Exception error) => error is StacksException ? error.Message : error is UnauthorizedAccessException ? PausedProcess.NotAllowed : $"it failed with {error.GetType().Name}";
}
