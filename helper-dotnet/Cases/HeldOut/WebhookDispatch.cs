using System.Collections.Concurrent;
using System.Text.Json;

namespace Cases.HeldOut;

internal sealed class WebhookDispatch : SteadyCase
{
    public override Truth Truth => new(
        "The dispatcher polls an empty queue in a tight loop, and burns a core on 50 messages a second.",
        ["WebhookQueue.Next", "WebhookDispatch.Dispatch"]);

    protected override void Run()
    {
        using var housekeeping = new Housekeeping();
        var queue = new WebhookQueue();
        using var orders = new Timer(_ => queue.Add(new Webhook(Guid.NewGuid(), "order.paid", DateTime.UtcNow)), null, 0, 20);
        Threads.Start("Dispatcher", () => Dispatch(queue)).Join();
    }

    private void Dispatch(WebhookQueue queue)
    {
        while (true)
        {
            using (Work.Time())
            {
                Webhook webhook;
                using (Cause.Time())
                {
                    webhook = queue.Next();
                }
                JsonSerializer.Serialize(Stream.Null, webhook);
            }
        }
    }
}

internal sealed record Webhook(Guid Id, string Topic, DateTime Raised);

internal sealed class WebhookQueue
{
    private readonly ConcurrentQueue<Webhook> pending = new();

    public void Add(Webhook webhook) => pending.Enqueue(webhook);

    public Webhook Next()
    {
        while (true)
        {
            if (pending.TryDequeue(out Webhook? webhook))
            {
                return webhook;
            }
        }
    }
}
