using System.Net;
using System.Net.Sockets;

namespace Cases.HeldOut;

/// <summary>Two senders wait for reminders to fall due, and a status port waits for callers.</summary>
internal sealed class ReminderScheduler : SteadyCase
{
    private readonly PriorityQueue<string, long> reminders = new();

    public override Truth Truth => Truth.Healthy;

    protected override void Run()
    {
        using var housekeeping = new Housekeeping();
        Threads.Start("Status port", ServeStatus);
        Threads.Start("Sender 1", SendReminders);
        Threads.Start("Sender 2", SendReminders);
        using var bookings = new Timer(_ => Schedule($"patient{Random.Shared.Next(9000)}"), null, 0, 25);
        Thread.Sleep(Timeout.Infinite);
    }

    private static void ServeStatus()
    {
        using var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        while (true)
        {
            using Socket caller = listener.AcceptSocket();
            caller.Send("ok\n"u8);
        }
    }

    private void Schedule(string patient)
    {
        lock (reminders)
        {
            reminders.Enqueue(patient, Environment.TickCount64 + Random.Shared.Next(50, 300));
            Monitor.Pulse(reminders);
        }
    }

    private string TakeDue()
    {
        lock (reminders)
        {
            while (true)
            {
                long waitMs = reminders.TryPeek(out _, out long due) ? due - Environment.TickCount64 : 1000;
                if (waitMs <= 0)
                {
                    return reminders.Dequeue();
                }
                Monitor.Wait(reminders, (int)waitMs);
            }
        }
    }

    private void SendReminders()
    {
        while (true)
        {
            string patient = TakeDue();
            using (Work.Time())
            {
                TextWriter.Null.WriteLine($"Dear {patient}, your appointment is on {DateTime.UtcNow.AddDays(1):D}.");
            }
        }
    }
}
