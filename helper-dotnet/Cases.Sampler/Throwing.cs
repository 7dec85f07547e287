using System.Runtime.CompilerServices;

namespace Cases.Sampler;

/// <summary>A loop that does nothing but throw and catch.</summary>
internal static class Throwing
{
    public static void Step()
    {
        try
        {
            Parse("a dozen");
        }
        catch (FormatException)
        {
            // That is the work.
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Parse(string text) => int.Parse(text);
}
