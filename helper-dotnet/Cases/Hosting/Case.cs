using System.Text.Json.Nodes;

namespace Cases.Hosting;

/// <summary>A program whose cause is known. It prints its truth as a line of `truth JSON`.</summary>
internal abstract class Case
{
    public string Name => Catalog.Hyphenated(GetType().Name);

    public string Set => Catalog.Hyphenated(GetType().Namespace!.Split('.')[^1]);

    public abstract Truth Truth { get; }

    public virtual Load[] Loads => [];

    public abstract void Execute(string[] arguments);

    public JsonObject Describe() => new()
    {
        ["name"] = Name,
        ["set"] = Set,
        ["cause"] = Truth.Cause,
        ["methods"] = new JsonArray([.. Truth.Methods.Select(method => JsonValue.Create(method))]),
        ["secondaryEffects"] = new JsonArray([.. Truth.SecondaryEffects.Select(word => JsonValue.Create(word))]),
        ["isSteady"] = this is SteadyCase,
        ["loads"] = new JsonArray([.. Loads.Select(load => new JsonObject { ["path"] = load.Path, ["clients"] = load.Clients, ["pauseMs"] = load.PauseMs })]),
    };

    /// <summary>What else the program counted or timed.</summary>
    protected virtual JsonObject Facts() => [];

    protected void PrintTruth(Clocks start)
    {
        Clocks end = Clocks.Read();
        JsonObject truth = Describe();
        truth["runtime"] = Environment.Version.ToString();
        truth["cores"] = Environment.ProcessorCount;
        truth["clocks"] = end.Since(start);
        truth["facts"] = Facts();
        Console.WriteLine($"truth {truth.ToJsonString()}");
    }
}
