using System.Collections.Concurrent;
using System.Diagnostics;
using System.Net.Sockets;
using System.Runtime.InteropServices;
using System.Text.Json.Nodes;
using Dotflame.Decoder.Capture;
using Dotflame.Decoder.Capture.Clocks;
using Dotflame.Decoder.Protocol;

namespace Dotflame.Decoder.Relay;

/// <summary>
/// The `relay` command, which is all that dotflame starts on another machine. Its input and output carry numbered channels, one
/// JSON object a line: to helpers, files and sockets. When the input ends or falls silent, it ends them and removes its own folder.
/// A program that was launched runs on, and the relay then stays for its port until it ends.
/// </summary>
internal sealed class RelayCommand(string folder)
{
    private static readonly TimeSpan SilenceLimit = TimeSpan.FromSeconds(60), Grace = TimeSpan.FromSeconds(15);
    private readonly StatusLines output = new(Console.OpenStandardOutput());
    private readonly ConcurrentDictionary<int, Action<JsonNode>> channels = [];
    private readonly ConcurrentDictionary<int, Process> helpers = [];
    /// <summary>By a helper that launches, a task that ends with the last process of its launch.</summary>
    private readonly ConcurrentDictionary<Process, Task> launches = [];
    private readonly LaunchPort port = new();
    private readonly Lock sending = new();
    private volatile bool isEnding;
    private int lastAccepted;

    public int Run()
    {
        MemoryRoom.VolunteerForKill();
        using PosixSignalRegistration hangUp = PosixSignalRegistration.Create(PosixSignal.SIGHUP, _ => End());
        using PosixSignalRegistration term = PosixSignalRegistration.Create(PosixSignal.SIGTERM, signal =>
        {
            // It is ending already, and without its port a launch's later children would wait for ever.
            signal.Cancel = isEnding;
            if (!signal.Cancel)
            {
                End(sparesLaunches: false);
            }
        });
        using var watchdog = new Timer(_ => End(), null, SilenceLimit, Timeout.InfiniteTimeSpan);
        using var orders = new StreamReader(Console.OpenStandardInput());
        try
        {
            while (orders.ReadLine() is string line && JsonNode.Parse(line) is JsonNode order)
            {
                watchdog.Change(SilenceLimit, Timeout.InfiniteTimeSpan);
                int id = (int)order["id"]!;
                if (channels.TryGetValue(id, out Action<JsonNode>? take))
                {
                    take(order);
                }
                else
                {
                    Open(id, order);
                }
            }
        }
        finally
        {
            End();
        }
        return 0;
    }

    private void End(bool sparesLaunches = true)
    {
        isEnding = true;
        KeyValuePair<Process, Task>[] spared = sparesLaunches ? launches.ToArray() : [];
        // At the end of its input, such a helper would end its program.
        Array.ForEach(spared, launch => Try(launch.Key.Kill));
        Array.ForEach([.. helpers.Values], helper => Try(helper.StandardInput.Close));
        SpinWait.SpinUntil(() => helpers.Values.All(helper => helper.HasExited), Grace);
        // The kernel lets go of a thread that a killed helper held.
        Array.ForEach([.. helpers.Values], helper => Try(helper.Kill));
        if (spared.Length > 0)
        {
            // A runtime that still waits for dotflame connects again.
            Array.ForEach([.. channels.Where(channel => channel.Key < 0)], accepted => accepted.Value(new JsonObject()));
            Try(() => Array.ForEach([.. Directory.GetFiles(folder).Where(file => !file.EndsWith(".port", StringComparison.Ordinal))], File.Delete));
            Task.WaitAll(spared.Select(launch => launch.Value));
        }
        Try(() => Directory.Delete(folder, recursive: true));
        Environment.Exit(0);
    }

    private void Open(int id, JsonNode order)
    {
        if (order["start"] is JsonArray words)
        {
            Start(id, [.. words.Select(word => (string)word!)], order["env"]!.AsObject(), showsOutput: (bool?)order["showsOutput"]);
        }
        else if (order["follow"] is JsonNode path)
        {
            var file = new FollowedFile((string)path!, piece => Send(id, piece));
            channels[id] = next => file.End.TrySetResult((string?)next["last"]);
            Serve(id, () => new JsonObject { ["length"] = file.Run() });
        }
        else if (order["listen"] is JsonNode address)
        {
            Listen(id, (string)address!);
        }
        else if (order["ask"] is JsonNode question)
        {
            // Another thread answers, since writing may block and the watchdog must still be fed.
            Serve(id, () => Answer((string)question!, order));
        }
    }

    private JsonObject Answer(string question, JsonNode order) => question switch
    {
        "read" => new() { ["text"] = KernelFile.Text((string)order["path"]!) ?? "" },
        "probe" => new() { ["error"] = Signal((int)order["pid"]!, 0) == 0 ? 0 : Marshal.GetLastPInvokeError() },
        "room" => new() { ["bytes"] = Room.InFolder(folder, "", Environment.ProcessId)?.Bytes },
        "clear" => new() { ["isDone"] = Try(() => Array.ForEach(Directory.GetFiles(folder, $"{(string)order["name"]!}.*"), File.Delete)) },
        _ => new() { ["timeMs"] = DateTimeOffset.UtcNow.ToUnixTimeMilliseconds() },
    };

    /// <summary>Only a helper that launches is told whether to show the output.</summary>
    private void Start(int id, string[] words, JsonObject environment, bool? showsOutput)
    {
        // A program that the helper launches gets descriptors 3 to 5 for its input and outputs, and holds 6 for as long as it runs.
        var start = new ProcessStartInfo("/bin/sh", ["-c", $"""exec "$0" "$@" 3</dev/null 4>{(showsOutput == true ? "&2" : "/dev/null")} 5>&4 6>&2""", Environment.ProcessPath!, .. words])
        {
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
            RedirectStandardError = true,
        };
        foreach ((string name, JsonNode? value) in environment)
        {
            start.Environment[name] = (string?)value;
        }
        Process helper = helpers[id] = Process.Start(start)!;
        Accept(id, helper.StandardInput.BaseStream, helper.Kill);
        Task errors = Task.Factory.StartNew(() => Pump(id, helper.StandardError.BaseStream, "errors"), TaskCreationOptions.LongRunning);
        _ = showsOutput is not null && launches.TryAdd(helper, errors);
        Serve(id, () =>
        {
            Pump(id, helper.StandardOutput.BaseStream, "data");
            helper.WaitForExit();
            _ = isEnding || launches.TryRemove(helper, out _);
            errors.Wait(TimeSpan.FromSeconds(1));
            helpers.TryRemove(id, out _);
            return new JsonObject { ["exitCode"] = helper.ExitCode };
        });
    }

    private void Listen(int id, string address)
    {
        var listener = new Socket(AddressFamily.Unix, SocketType.Stream, ProtocolType.Unspecified);
        listener.Bind(new UnixDomainSocketEndPoint(address));
        listener.Listen();
        channels[id] = _ => listener.Dispose();
        Serve(id, () =>
        {
            while (true)
            {
                var stream = new NetworkStream(listener.Accept(), ownsSocket: true);
                int accepted = Interlocked.Decrement(ref lastAccepted);
                Accept(accepted, stream, stream.Dispose);
                Send(id, new JsonObject { ["accepted"] = accepted });
                Serve(accepted, () =>
                {
                    using (stream)
                    {
                        if (isEnding)
                        {
                            port.Greet(stream);
                        }
                        Pump(accepted, stream, "data");
                    }
                    return [];
                });
            }
        });
    }

    private void Accept(int id, Stream input, Action kill) => channels[id] = order =>
        Try(order["data"] is JsonNode data ? () => input.Write(Convert.FromBase64String((string)data!)) : order["kill"] is null ? input.Dispose : kill);

    private void Pump(int id, Stream source, string field)
    {
        byte[] buffer = new byte[1 << 16];
        for (int length; (length = source.Read(buffer)) > 0;)
        {
            Send(id, new JsonObject { [field] = Convert.ToBase64String(buffer, 0, length) });
        }
    }

    /// <summary>Runs a channel on a thread of its own, and closes it with the result.</summary>
    private void Serve(int id, Func<JsonObject> work) => new Thread(() =>
    {
        JsonObject result = [];
        Try(() => result = work());
        channels.TryRemove(id, out _);
        Send(id, new JsonObject { ["closed"] = result });
    })
    { IsBackground = true }.Start();

    private void Send(int id, JsonObject message)
    {
        message["id"] = id;
        string line = message.ToJsonString(new() { Encoder = System.Text.Encodings.Web.JavaScriptEncoder.UnsafeRelaxedJsonEscaping });
        lock (sending)
        {
            _ = isEnding || Try(() => output.WriteLine(line));
        }
    }

    /// <summary>What is at the other end of a channel can go at any moment.</summary>
    private static bool Try(Action work)
    {
        try
        {
            work();
            return true;
        }
        catch (Exception error) when (error is IOException or SocketException or InvalidOperationException or UnauthorizedAccessException)
        {
            return false;
        }
    }

    [DllImport("libc", EntryPoint = "kill", SetLastError = true)]
    private static extern int Signal(int pid, int signal);
}
