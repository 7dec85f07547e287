using System.Collections.Concurrent;
using System.IO.Pipes;
using System.Net;
using System.Net.Sockets;
using Microsoft.Win32.SafeHandles;

namespace Cases.Regression;

/// <summary>Every thread but one only waits, so often that the JIT optimizes the wait and inlines its frames.</summary>
internal sealed class WarmWaits : SteadyCase
{
    private readonly AutoResetEvent signal = new(false);
    private readonly BlockingCollection<int> queue = [];
    private readonly object gate = new();
    private readonly object condition = new();
    private readonly byte[] buffer = new byte[1];

    public override Truth Truth => new("Only the thread Burner works. The others wait, each in another way.", ["Cpu.Burn"]);

    protected override void Run()
    {
        using var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        using var client = new TcpClient(AddressFamily.InterNetwork);
        client.Connect((IPEndPoint)listener.LocalEndpoint);
        using Socket sender = listener.AcceptSocket();
        sender.NoDelay = true;
        using var pipeOut = new AnonymousPipeServerStream(PipeDirection.Out);
        using var pipeIn = new AnonymousPipeClientStream(PipeDirection.In, pipeOut.ClientSafePipeHandle);
        using var fileOut = new AnonymousPipeServerStream(PipeDirection.Out);
        using var fileIn = new FileStream(new SafeFileHandle(fileOut.ClientSafePipeHandle.DangerousGetHandle(), ownsHandle: false), FileAccess.Read, 0);

        Repeat("Socket", () => ReadSocket(client.GetStream()));
        Repeat("Pipe", () => ReadPipe(pipeIn));
        Repeat("File", () => ReadFile(fileIn));
        Repeat("Event", WaitForSignal);
        Repeat("Queue", Take);
        Repeat("Task", WaitForTask);
        Repeat("Lock 1", SleepInLock);
        Repeat("Lock 2", SleepInLock);
        Repeat("Condition", WaitForPulse);
        Repeat("Burner", BurnAndRest);
        while (true)
        {
            Thread.Sleep(3);
            sender.Send(buffer);
            pipeOut.WriteByte(1);
            fileOut.WriteByte(1);
            signal.Set();
            queue.Add(1);
        }
    }

    private static void Repeat(string name, Action step) => Threads.Start(name, () =>
    {
        while (true)
        {
            step();
        }
    });

    private void BurnAndRest()
    {
        using (Work.Time())
        {
            Cpu.Burn(8);
        }
        Thread.Sleep(12);
    }

    private void ReadSocket(NetworkStream stream) => _ = stream.Read(buffer, 0, 1);

    private void ReadPipe(PipeStream stream) => _ = stream.Read(buffer, 0, 1);

    private void ReadFile(FileStream stream) => _ = stream.Read(buffer, 0, 1);

    private void WaitForSignal() => signal.WaitOne();

    private void Take() => queue.Take();

    private static void WaitForTask() => Task.Delay(3).Wait();

    private void SleepInLock()
    {
        lock (gate)
        {
            Thread.Sleep(3);
        }
    }

    private void WaitForPulse()
    {
        lock (condition)
        {
            Monitor.Wait(condition, 3);
        }
    }
}
