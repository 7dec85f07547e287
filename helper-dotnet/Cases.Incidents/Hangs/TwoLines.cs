namespace Incidents;

/// <summary>Two threads wait in one method, each at a line of its own.</summary>
internal static class TwoLines
{
    private static readonly object Outer = new(), Inner = new();

    public static void Run()
    {
        Monitor.Enter(Inner);
        Stage.Start("First", Pass);
        Stage.Start("Second", Pass);
        Stage.Stay();
    }

    private static void Pass()
    {
        Monitor.Enter(Outer);
        Monitor.Enter(Inner);
    }
}
