namespace Cases.Hosting;

/// <param name="Cause">What is wrong, in words, or null for a healthy program.</param>
/// <param name="Methods">As Type.Method, with any caller that the JIT may inline them into. A right finding names at least one.</param>
/// <param name="SecondaryEffects">Words that mark a finding as a true consequence of the cause.</param>
internal sealed record Truth(string? Cause, string[] Methods, params string[] SecondaryEffects)
{
    public static Truth Healthy { get; } = new(null, []);

    public static string[] GcPressure => ["GC", "garbage", "allocat"];
}
