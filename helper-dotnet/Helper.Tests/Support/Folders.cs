namespace Dotflame.Decoder.Tests.Support;

internal static class Folders
{
    /// <summary>Tests run from artifacts/bin/Helper.Tests/CONFIGURATION.</summary>
    public static string Helper { get; } = Path.GetFullPath(Path.Combine(AppContext.BaseDirectory, "../../../.."));

    public static string Case(string name) => Path.Combine(Helper, "..", "server", "testing", "inputs", "cases", name);

    /// <summary>A file of the corpus. Without the corpus the test is skipped, or fails if DOTFLAME_REQUIRE_CORPUS is 1.</summary>
    public static string Corpus(string relativePath)
    {
        string root = Environment.GetEnvironmentVariable("DOTFLAME_CORPUS") is { Length: > 0 } given
            ? Path.GetFullPath(given, Path.GetFullPath("..", Helper))
            : Path.GetFullPath("../../shared/corpus", Helper);
        const string Absent = "The corpus is absent; set DOTFLAME_CORPUS to its folder (see docs/corpus.md).";
        Assert.True(Directory.Exists(root) || Environment.GetEnvironmentVariable("DOTFLAME_REQUIRE_CORPUS") != "1", Absent);
        Skip.IfNot(Directory.Exists(root), Absent);
        return Path.Combine(root, relativePath);
    }
}

internal sealed class TempFolder : IDisposable
{
    public string Root { get; } = Directory.CreateTempSubdirectory("dotflame-test-").FullName;

    public string PathOf(string name) => Path.Combine(Root, name);

    public string Write(string name, byte[] bytes)
    {
        File.WriteAllBytes(PathOf(name), bytes);
        return PathOf(name);
    }

    public void Dispose() => Directory.Delete(Root, recursive: true);
}
