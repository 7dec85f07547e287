namespace Cases.Hosting;

/// <summary>A program that ends by itself and is recorded from its launch. Its processor times count from the process's start.</summary>
internal abstract class ScriptedCase : Case
{
    protected string[] Arguments { get; private set; } = [];

    public sealed override void Execute(string[] arguments)
    {
        Arguments = arguments;
        Clocks start = Clocks.Unused();
        Run();
        PrintTruth(start);
        End();
    }

    protected abstract void Run();

    /// <summary>Runs after the truth is printed.</summary>
    protected virtual void End()
    {
    }
}
