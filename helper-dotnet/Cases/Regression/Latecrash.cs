namespace Cases.Regression;

internal sealed class Latecrash : ScriptedCase
{
    public override Truth Truth => new("The hot method is first compiled late in the recording, and then the program crashes.", ["Cpu.Burn"]);

    protected override void Run()
    {
        // Long enough for a recorder to have collected the names that exist at the start.
        Thread.Sleep(3000);
        for (Func<bool> isDue = Cpu.For(1500); isDue();)
        {
            Cpu.Burn(20);
        }
    }

    protected override void End() => throw new InvalidOperationException("This crash is planned.");
}
