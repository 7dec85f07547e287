namespace Incidents;

/// <summary>Threads that stand at different points of handling an exception. One of them waits there for a lock.</summary>
internal static class Throwing
{
    private static readonly object Log = new();

    public static void Run()
    {
        Monitor.Enter(Log);
        Stage.Start("Filter", () => Handle(() => throw new IOException(), Rest, () => { }));
        Stage.Start("Logger", () => Handle(() => throw new IOException(), () => true, () => Monitor.Enter(Log)));
        Stage.Start("Own catch", () =>
        {
            try
            {
                throw new IOException();
            }
            catch (IOException)
            {
                Rest();
            }
        });
        Stage.Stay();
    }

    private static void Handle(Action work, Func<bool> filter, Action handler)
    {
        try
        {
            work();
        }
        catch (IOException) when (filter())
        {
            handler();
        }
    }

    private static bool Rest()
    {
        Thread.Sleep(Timeout.Infinite);
        return true;
    }
}
