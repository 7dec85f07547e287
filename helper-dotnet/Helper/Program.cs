using System.Runtime.Loader;
using System.Text.Json.Nodes;
using Dotflame.Decoder.Capture;
using Dotflame.Decoder.Dumps;
using Dotflame.Decoder.Protocol;
using Dotflame.Decoder.Stacks;
using Dotflame.Decoder.Watch;

namespace Dotflame.Decoder;

public static class Program
{
    private const int ExitUsage = 2;
    private const int ExitUnreadable = 65;
    private const int ExitCancelled = 130;
    private const double ReadingShare = 0.9;
    private const long LeastBytesWorthCollecting = 64 << 20;

    public static int Main(string[] args)
    {
        // The precompiled helper lies in a folder beneath the packages.
        AssemblyLoadContext.Default.Resolving += (context, name) =>
            Path.GetFullPath($"../{name.Name}.dll", AppContext.BaseDirectory) is string file && File.Exists(file) ? context.LoadFromAssemblyPath(file) : null;
        return Run(args);
    }

    private static int Run(string[] args) => args switch
    {
        ["ps"] => ProcessList.Print(showsArguments: false),
        ["ps", "arguments"] => ProcessList.Print(showsArguments: true),
        ["relay", string folder] => new Relay.RelayCommand(folder).Run(),
        ["record"] => RecordCommand.Run(),
        ["guard", string name] => Capture.Sampling.ResumeGuard.Run(name),
        ["watch", string pid] => WatchCommand.Run(int.Parse(pid), readsMemory: false),
        ["watch", string pid, "memory"] => WatchCommand.Run(int.Parse(pid), readsMemory: true),
        ["tools", string pid] => OtherTools.Run(int.Parse(pid)),
        ["guess", string pid, string idleWatches] => OtherTools.Guess(int.Parse(pid), int.Parse(idleWatches)),
        ["stacks", string pid, string source, string pauseMs] => StacksCommand.Run(int.Parse(pid), source, TimeSpan.FromMilliseconds(int.Parse(pauseMs))),
        ["library", string pid] => Report(status => DebuggingLibrary.Send(int.Parse(pid), status)),
        ["object", string dump, string address, string offset] => ReadValues(dump, opened => new ObjectValues(opened.Runtime).Read(Convert.ToUInt64(address, 16), int.Parse(offset))),
        ["waste", string dump] => ReadValues(dump, opened => new Waste(opened.Runtime).Find()),
        _ => Decode(args),
    };

    /// <summary>They are secrets, so they go to the caller and into no file.</summary>
    private static int ReadValues(string path, Func<Dump, JsonObject> read) => Report(status =>
    {
        OfferKeptLibrary(() => { });
        using var file = InputFile.Open(path);
        using var dump = new Dump(file);
        status.Send(new JsonObject { ["values"] = read(dump) });
    });

    private static int Decode(string[] args)
    {
        if (args is not ([_, _, _] or [_, _, _, "--watch-stdin"]) || args[0].Split(':') is not (["decode" or "events"] or ["events", _]) || !Directory.Exists(args[2]))
        {
            Console.Error.WriteLine("Usage: dotflame-helper decode|events|events:FIRST_MB INPUT OUTDIR [--watch-stdin] (OUTDIR must exist) | ps [arguments] | relay FOLDER | record | watch PID [memory] | tools PID | guess PID IDLE_WATCHES | stacks PID attach|dump|sampler PAUSE_MS | library PID | object DUMP ADDRESS OFFSET | waste DUMP");
            return ExitUsage;
        }
        if (args.Length == 4)
        {
            // It is opened here, since confining takes its descriptor.
            Stream stdin = Console.OpenStandardInput();
            new Thread(() => ExitWhenEnded(stdin)) { IsBackground = true }.Start();
        }

        return Report(status =>
        {
            Dictionary<string, FileStream>? opened = null;
            OfferKeptLibrary(() => opened = ProfileWriter.OpenFiles(args[2]));
            status.Progress(0);
            Profile profile = SnapshotDecoder.Decode(args[1], done => status.Progress(done * ReadingShare), listsEvents: args[0] != "decode", args[0].Split(':') is [_, string firstMb] ? long.Parse(firstMb) * 1_000_000 : long.MaxValue);
            // So that writing takes the memory that reading has no more use for.
            if (GC.GetTotalAllocatedBytes() > LeastBytesWorthCollecting)
            {
                GC.Collect();
            }
            ProfileWriter.Write(profile, args[2], done => status.Progress(ReadingShare + done * (1 - ReadingShare)), opened);
            status.Progress(1);
        });
    }

    /// <summary>It came from a container or another machine, so it runs confined.</summary>
    private static void OfferKeptLibrary(Action beforeConfining) => Dump.LoadKeptLibrary = () =>
    {
        if (Environment.GetEnvironmentVariable("DOTFLAME_DUMP_LIBRARY") is not string library)
        {
            return null;
        }
        try
        {
            beforeConfining();
            Reach.Confinement.Load(library, pid: 0);
            return library;
        }
        catch (StacksException)
        {
            throw new DecodeException("This dump's runtime is not installed here, and its debugging library does not load, as when only one side has musl: take the program's heap and stacks with record --heap and stacks, through --docker or --pod.");
        }
    };

    private static int Report(Action<StatusLines> work)
    {
        var status = new StatusLines(Console.OpenStandardOutput());
        try
        {
            work(status);
            return 0;
        }
        catch (DecodeException error)
        {
            status.Error(error.Code, error.Message);
        }
        catch (OutOfMemoryException)
        {
            status.Error(DecodeException.Unreadable, "There is not enough memory to decode this snapshot; close other programs or record a shorter one.");
        }
        catch (Exception error)
        {
            // Only the type is shown: the runtime's own messages can hold folder paths.
            status.Error(DecodeException.Unreadable, $"The decoder failed unexpectedly ({error.GetType().Name}); record the snapshot again, or report this with the file.");
        }
        return ExitUnreadable;
    }

    /// <summary>The pipe closes when the parent cancels or dies, however it dies.</summary>
    private static void ExitWhenEnded(Stream stdin)
    {
        try
        {
            stdin.CopyTo(Stream.Null, 256);
        }
        catch (IOException)
        {
            // A broken pipe is an end too.
        }
        Environment.Exit(ExitCancelled);
    }
}
