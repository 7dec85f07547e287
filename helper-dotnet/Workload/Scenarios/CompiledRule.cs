using System.Linq.Expressions;

namespace Workload.Scenarios;

/// <summary>Runs a compiled expression. It throws, so that a trace holds its stack however few samples are taken.</summary>
internal static class CompiledRule
{
    public static void Run()
    {
        Expression refusal = Expression.Throw(Expression.New(typeof(InvalidOperationException)));
        Action<long> rule = Expression.Lambda<Action<long>>(refusal, "Rule", [Expression.Parameter(typeof(long))]).Compile();
        try
        {
            rule(1);
        }
        catch (InvalidOperationException)
        {
            Console.WriteLine("Refused.");
        }
    }
}
