namespace Incidents;

/// <summary>A thread allocates in a buffer of about 8 kB. Each of these takes 8 bytes more than the last, so one fills its buffer exactly.</summary>
internal static class FullBuffers
{
    private static readonly object[] Kept = new object[600];
    private static int done;

    public static void Run()
    {
        for (int number = 0; number < Kept.Length / 2; number++)
        {
            int own = number;
            Stage.Start("Filler", () =>
            {
                (Kept[2 * own], Kept[2 * own + 1]) = (new object(), new long[800 + own]);
                Interlocked.Increment(ref done);
                Thread.Sleep(Timeout.Infinite);
            });
            SpinWait.SpinUntil(() => Volatile.Read(ref done) > own);
        }
        Stage.Stay();
    }
}
