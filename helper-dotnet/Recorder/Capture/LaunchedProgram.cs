using System.ComponentModel;
using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Text.Json.Nodes;
using Dotflame.Decoder.Protocol;

namespace Dotflame.Decoder.Capture;

/// <summary>A program that was started to be recorded. Outside Windows it leads a process group of its own.</summary>
internal sealed class LaunchedProgram(int pid)
{
    private const int Probe = 0;
    private const int SigKill = 9;
    private const int SigTerm = 15;
    private static readonly TimeSpan Grace = TimeSpan.FromSeconds(3);
    private static Action<Libc.ChildState>? onEnd;

    /// <summary>An open handle keeps Windows from giving the id to another process.</summary>
    private readonly Process? windowsProcess = OperatingSystem.IsWindows() ? Open(pid) : null;

    /// <summary>
    /// On Linux the recorder starts the program itself, since many systems let a process be read only by its ancestors.
    /// The program's input and outputs are the recorder's descriptors 3 to 5.
    /// </summary>
    public static LaunchedProgram? Start(JsonNode command, StatusLines status)
    {
        const short DefaultSignals = 0x4, SetSignalMask = 0x8, NewSession = 0x80;
        const int FirstPassed = 3, OneChild = 1, NoHang = 1, Exited = 4, Peek = 0x1000000;
        string?[] ListOf(string name) => [.. command[name]!.AsArray().Select(each => (string?)each), null];
        // Larger than these structures are in any C library.
        (byte[] actions, byte[] attributes, byte[] signals) = (new byte[512], new byte[512], new byte[128]);
        _ = InitActions(actions) + InitAttributes(attributes) + SetFlags(attributes, DefaultSignals | SetSignalMask | NewSession) + FillSignals(signals) + SetDefaultSignals(attributes, signals);
        for (int file = 0; file < FirstPassed; file++)
        {
            _ = AddCopy(actions, FirstPassed + file, file) + AddClose(actions, FirstPassed + file);
        }
        if (Spawn(out int pid, (string)command["file"]!, actions, attributes, ListOf("arguments"), ListOf("environment")) is not 0 and int error)
        {
            status.Send(new JsonObject { ["launchError"] = Marshal.GetPInvokeErrorMessage(error) });
            return null;
        }
        status.Send(new JsonObject { ["launched"] = pid });
        onEnd = state =>
        {
            if (state.Pid == pid)
            {
                status.Send(new JsonObject { ["exitCode"] = state.Code == Libc.ChildState.Exited ? state.Status : 128 + state.Status });
            }
        };
        // It only peeks at first, since the stops that the sampler asks for are reported here too.
        new Thread(() =>
        {
            while (Libc.WaitId(OneChild, pid, out Libc.ChildState state, Exited | Peek | NoHang) == 0)
            {
                if (state.HasEnded && Libc.WaitId(OneChild, pid, out state, Exited) == 0)
                {
                    NoteEnd(state);
                }
                Thread.Sleep(50);
            }
        })
        { IsBackground = true }.Start();
        return new LaunchedProgram(pid);
    }

    /// <summary>The sampler may be the one that collects a launched program's end.</summary>
    public static void NoteEnd(Libc.ChildState state) => onEnd?.Invoke(state);

    /// <summary>Ends the program and what it started.</summary>
    public void End()
    {
        if (OperatingSystem.IsWindows())
        {
            windowsProcess?.Kill(entireProcessTree: true);
        }
        else if (Kill(-pid, SigTerm) == 0 && !SpinWait.SpinUntil(() => Kill(-pid, Probe) != 0, Grace))
        {
            _ = Kill(-pid, SigKill);
        }
    }

    private static Process? Open(int pid)
    {
        try
        {
            var process = Process.GetProcessById(pid);
            return process.SafeHandle.IsInvalid ? null : process;
        }
        catch (Exception error) when (error is ArgumentException or InvalidOperationException or Win32Exception)
        {
            return null;
        }
    }

    [DllImport("libc", EntryPoint = "kill")]
    private static extern int Kill(int pid, int signal);

    [DllImport("libc", EntryPoint = "posix_spawnp")]
    private static extern int Spawn(out int pid, string file, byte[] actions, byte[] attributes, string?[] arguments, string?[] environment);

    [DllImport("libc", EntryPoint = "posix_spawn_file_actions_init")]
    private static extern int InitActions(byte[] actions);

    [DllImport("libc", EntryPoint = "posix_spawn_file_actions_adddup2")]
    private static extern int AddCopy(byte[] actions, int from, int to);

    [DllImport("libc", EntryPoint = "posix_spawn_file_actions_addclose")]
    private static extern int AddClose(byte[] actions, int file);

    [DllImport("libc", EntryPoint = "posix_spawnattr_init")]
    private static extern int InitAttributes(byte[] attributes);

    [DllImport("libc", EntryPoint = "posix_spawnattr_setflags")]
    private static extern int SetFlags(byte[] attributes, short flags);

    [DllImport("libc", EntryPoint = "posix_spawnattr_setsigdefault")]
    private static extern int SetDefaultSignals(byte[] attributes, byte[] signals);

    [DllImport("libc", EntryPoint = "sigfillset")]
    private static extern int FillSignals(byte[] signals);
}
