using System.Diagnostics;
using System.Net.Sockets;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Workload.Scenarios;

/// <summary>
/// Does on Linux all that a sampler could disturb, round after round. Every round prints the same line, unless a result
/// changed, a signal was lost or a system call failed. A round ends only when each of its threads has.
/// </summary>
internal static class Soak
{
    private const int SigUsr1 = 10;
    private const int TryAgain = 11;
    private static readonly SemaphoreSlim Signals = new(0);

    public static void Run(Options options)
    {
        using var registration = PosixSignalRegistration.Create((PosixSignal)SigUsr1, signal =>
        {
            signal.Cancel = true;
            Signals.Release();
        });
        Func<long>[] parts = [Churn, Collect, Throw, PollBriefly, ReceiveBriefly, Signal];
        for (var clock = Stopwatch.StartNew(); clock.Elapsed < options.Duration;)
        {
            Console.WriteLine(string.Join(' ', parts.Select(part => Task.Factory.StartNew(part, TaskCreationOptions.LongRunning)).ToArray().Select(task => task.Result)));
        }
    }

    private static long Spin(int steps)
    {
        long value = 1;
        for (int step = 0; step < steps; step++)
        {
            value = value * 31 % 1_000_003;
        }
        return value;
    }

    private static long Churn() => Enumerable.Range(1, 30).Sum(number => Task.Factory.StartNew(() => Spin(number * 2000), TaskCreationOptions.LongRunning).Result);

    private static long Collect()
    {
        long sum = 0;
        for (int round = 0; round < 10; round++)
        {
            string[] texts = [.. Enumerable.Range(0, 10_000).Select(number => number.ToString())];
            GC.Collect(round % 3);
            sum += texts.Sum(long.Parse);
        }
        return sum;
    }

    /// <summary>The runtime learns of a null reference by a signal.</summary>
    private static long Throw() => Enumerable.Range(0, 200).Count(_ =>
    {
        try
        {
            return LengthOf(null!) < 0;
        }
        catch (NullReferenceException)
        {
            return true;
        }
    });

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int LengthOf(string text) => text.Length;

    /// <summary>This call and the next give EINTR after any stop, and here nothing tries again. Both count their failures.</summary>
    private static long PollBriefly()
    {
        BlockSignals();
        int poll = CreatePoll(0);
        long failures = Enumerable.Range(0, 60).Count(_ => Spin(300) > 0 && Poll(poll, new byte[16], 1, timeoutMs: 1) != 0);
        return failures + Close(poll);
    }

    private static long ReceiveBriefly()
    {
        BlockSignals();
        using var socket = new Socket(AddressFamily.Unix, SocketType.Dgram, ProtocolType.Unspecified);
        const int SocketLevel = 1, ReceiveTimeout = 20;
        socket.SetRawSocketOption(SocketLevel, ReceiveTimeout, MemoryMarshal.AsBytes<long>([0, 1000]));
        return Enumerable.Range(0, 15).Count(_ => Spin(300) > 0 && (Receive(socket.Handle, new byte[1], 1, 0) >= 0 || Marshal.GetLastPInvokeError() != TryAgain));
    }

    /// <summary>The signal by which the runtime stops a thread for a collection would also make such a call fail.</summary>
    private static void BlockSignals() => _ = SetSignalMask(how: 0, [.. Enumerable.Repeat(byte.MaxValue, 128)], 0);

    private static long Signal() => Enumerable.Range(0, 300).Count(_ => Raise(SigUsr1) == 0 && Signals.Wait(TimeSpan.FromSeconds(30)));

    [DllImport("libc", EntryPoint = "epoll_create1")]
    private static extern int CreatePoll(int flags);

    [DllImport("libc", EntryPoint = "epoll_wait")]
    private static extern int Poll(int poll, byte[] events, int count, int timeoutMs);

    [DllImport("libc", EntryPoint = "recv", SetLastError = true)]
    private static extern nint Receive(nint socket, byte[] bytes, nint count, int flags);

    [DllImport("libc", EntryPoint = "close")]
    private static extern int Close(int file);

    [DllImport("libc", EntryPoint = "pthread_sigmask")]
    private static extern int SetSignalMask(int how, byte[] signals, nint old);

    [DllImport("libc", EntryPoint = "raise")]
    private static extern int Raise(int signal);
}
