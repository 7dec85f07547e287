using System.Diagnostics;
using System.Linq.Expressions;
using System.Text.Json.Nodes;

namespace Cases.Regression;

/// <summary>Each rule is collected before the next is compiled, so that its address may be used again.</summary>
internal sealed class Dyn : ScriptedCase
{
    private readonly JsonObject ruleMs = [];

    public override Truth Truth => new("Three compiled expressions run for 200, 400 and 600 ms.", ["Dyn.RunRule", "dynamicClass.RuleC"]);

    protected override void Run()
    {
        foreach ((string name, int ms) in new[] { ("RuleA", 200), ("RuleB", 400), ("RuleC", 600) })
        {
            RunRule(name, ms);
            for (int pass = 0; pass < 3; pass++)
            {
                GC.Collect();
                GC.WaitForPendingFinalizers();
            }
        }
    }

    protected override JsonObject Facts() => new() { ["ruleMs"] = ruleMs };

    private void RunRule(string name, int ms)
    {
        Func<long, long> rule = Compile(name);
        var watch = Stopwatch.StartNew();
        while (watch.ElapsedMilliseconds < ms)
        {
            rule(3_000_000);
        }
        ruleMs[name] = watch.Elapsed.TotalMilliseconds;
    }

    private static Func<long, long> Compile(string name)
    {
        ParameterExpression count = Expression.Parameter(typeof(long));
        ParameterExpression bits = Expression.Variable(typeof(long));
        LabelTarget end = Expression.Label(typeof(long));
        Expression step = Expression.IfThenElse(
            Expression.GreaterThan(count, Expression.Constant(0L)),
            Expression.ExclusiveOrAssign(bits, Expression.PostDecrementAssign(count)),
            Expression.Break(end, bits));
        return Expression.Lambda<Func<long, long>>(Expression.Block([bits], Expression.Loop(step, end)), name, [count]).Compile();
    }
}
