namespace Cases.Hosting;

/// <summary>Finds the programs: the class Cases.HeldOut.SlowSort is `slow-sort` of the set `held-out`.</summary>
internal static class Catalog
{
    private static readonly string[] Namespaces = ["Cases.Development", "Cases.HeldOut", "Cases.Regression", "Cases.Remedies"];

    public static Case[] All()
    {
        Case[] programs = [.. typeof(Case).Assembly.GetTypes().Select(Create).OfType<Case>().OrderBy(program => program.Name)];
        if (programs.FirstOrDefault(program => Find(program.Name)?.GetType() != program.GetType()) is Case lost)
        {
            throw new InvalidOperationException($"{lost.GetType()} needs a name of its own, in one of {string.Join(", ", Namespaces)}.");
        }
        return programs;
    }

    /// <summary>By name, since loading every type would put ASP.NET into the recording of a console program.</summary>
    public static Case? Find(string name) => Namespaces
        .Select(space => Create(typeof(Case).Assembly.GetType($"{space}.{name.Replace("-", "")}", throwOnError: false, ignoreCase: true)))
        .FirstOrDefault(program => program is not null);

    public static string Hyphenated(string name) =>
        string.Concat(name.Select((letter, index) => index > 0 && char.IsUpper(letter) ? $"-{letter}" : $"{letter}")).ToLowerInvariant();

    private static Case? Create(Type? type) =>
        type is { IsAbstract: false } && type.IsSubclassOf(typeof(Case)) ? (Case?)Activator.CreateInstance(type) : null;
}
