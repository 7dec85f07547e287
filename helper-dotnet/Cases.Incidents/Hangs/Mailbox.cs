namespace Incidents;

/// <summary>Runs what is posted to it on one thread, as a window's context does.</summary>
internal sealed class Mailbox : SynchronizationContext
{
    private readonly Queue<(SendOrPostCallback Callback, object? State)> letters = [];
    private readonly SemaphoreSlim unread = new(0);

    public override void Post(SendOrPostCallback d, object? state)
    {
        lock (letters)
        {
            letters.Enqueue((d, state));
        }
        unread.Release();
    }

    public void Serve(Action first)
    {
        SetSynchronizationContext(this);
        for (first(); unread.Wait(Timeout.Infinite);)
        {
            (SendOrPostCallback Callback, object? State) letter;
            lock (letters)
            {
                letter = letters.Dequeue();
            }
            letter.Callback(letter.State);
        }
    }
}
