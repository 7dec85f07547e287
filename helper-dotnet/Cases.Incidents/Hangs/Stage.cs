namespace Incidents;

/// <summary>What the scenarios of hangs share. Their threads block a moment after "Ready", so a test looks until they have.</summary>
internal static class Stage
{
    public static Task Never { get; } = new TaskCompletionSource().Task;

    public static Thread Start(string name, ThreadStart work)
    {
        var thread = new Thread(work) { Name = name, IsBackground = true };
        thread.Start();
        return thread;
    }

    public static void Stay()
    {
        Program.Ready();
        Console.ReadLine();
    }
}
