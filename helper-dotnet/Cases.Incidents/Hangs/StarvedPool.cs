namespace Incidents;

/// <summary>Every thread of a limited pool blocks on a delay, whose timer needs one of them. A line of input makes it give up.</summary>
internal static class StarvedPool
{
    public static void Run()
    {
        ThreadPool.SetMinThreads(4, 4);
        ThreadPool.SetMaxThreads(4, 4);
        for (int call = 0; call < 30; call++)
        {
            _ = Task.Run(() => Task.Delay(1000).Wait());
        }
        Stage.Stay();
        Environment.FailFast("It gave up.");
    }
}
