using System.Runtime.InteropServices;

namespace Cases.Regression;

/// <summary>Not for Windows, which has no poll in a libc.</summary>
internal sealed class Native : ScriptedCase
{
    public override Truth Truth => new("The main thread works, while three consumers sleep in a native poll.", ["Cpu.Burn"]);

    protected override void Run()
    {
        for (int number = 1; number <= 3; number++)
        {
            Threads.Start($"Broker {number}", AwaitBroker);
        }
        for (Func<bool> isDue = Cpu.For(1200); isDue();)
        {
            Cpu.Burn(20);
        }
    }

    private static void AwaitBroker()
    {
        while (true)
        {
            _ = Poll(0, 0, 500);
        }
    }

    [DllImport("libc", EntryPoint = "poll")]
    private static extern int Poll(nint descriptors, nuint count, int timeoutMs);
}
