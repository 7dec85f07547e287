using System.Text.Json.Nodes;

namespace Cases.Regression;

/// <summary>Does fixed work, and then sleeps for as many milliseconds as its argument says.</summary>
internal sealed class Sleeper : ScriptedCase
{
    private readonly Tally work = new();
    private readonly Tally sleep = new();

    public override Truth Truth => new("The work is the same in every run: only the sleep differs.", ["Cpu.Burn", "Sleeper.Pause"]);

    protected override void Run()
    {
        using (work.Time())
        {
            Cpu.Burn(80);
        }
        using (sleep.Time())
        {
            Pause(Arguments is [string ms] ? int.Parse(ms) : 0);
        }
    }

    protected override JsonObject Facts() => new() { ["workMs"] = work.Ms, ["sleepMs"] = sleep.Ms };

    private static void Pause(int ms) => Thread.Sleep(ms);
}
