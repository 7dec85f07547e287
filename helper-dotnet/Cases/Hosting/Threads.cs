namespace Cases.Hosting;

internal static class Threads
{
    /// <summary>Linux keeps 15 characters of the name.</summary>
    public static Thread Start(string name, ThreadStart body)
    {
        var thread = new Thread(body) { Name = name, IsBackground = true };
        thread.Start();
        return thread;
    }
}
