using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Workload.Scenarios;

/// <summary>Many threads in varied deep stacks, for a large trace in a short time.</summary>
internal static class DeepStacks
{
    private const int Seed = 1;
    private const int RouteCount = 30_000;

    // The thread's own frames and the leaf's bring a stack to between 20 and 90.
    private const int FewestSteps = 17;
    private const int MostSteps = 85;
    private const int LongestNewTail = 12;

    // The runtime compiles a generic class anew for each pair of structs.
    private static readonly Type[] Structs =
    [
        typeof(bool), typeof(byte), typeof(sbyte), typeof(char), typeof(short), typeof(ushort), typeof(int), typeof(uint), typeof(long),
        typeof(ulong), typeof(float), typeof(double), typeof(decimal), typeof(Guid), typeof(DateTime), typeof(TimeSpan), typeof(DateOnly), typeof(TimeOnly),
    ];

    private abstract class Step
    {
        public abstract long Handle(Step[] route, int level, Random random);
    }

    private sealed class Step<TRequest, TResponse> : Step where TRequest : struct where TResponse : struct
    {
        // The addition keeps the call from becoming a jump, which would leave no frame.
        [MethodImpl(MethodImplOptions.NoInlining)]
        public override long Handle(Step[] route, int level, Random random) =>
            1 + (level + 1 < route.Length ? route[level + 1].Handle(route, level + 1, random) : random.Next(4) == 0 ? Compute(level) : Rest(random));
    }

    public static void Run(Options options)
    {
        List<Step[]> routes = DrawRoutes(new Random(Seed));
        var clock = Stopwatch.StartNew();
        List<Thread> threads = [.. Enumerable.Range(1, options.Threads).Select(number => new Thread(() =>
        {
            var random = new Random(Seed + number);
            while (clock.Elapsed < options.Duration)
            {
                Step[] route = routes[Skewed(random, routes.Count)];
                route[0].Handle(route, 0, random);
            }
        }))];
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
        Console.WriteLine($"Ran {threads.Count} threads over {routes.Count} routes.");
    }

    /// <summary>Each route branches off an earlier one, so stacks share their roots as a real service's do.</summary>
    private static List<Step[]> DrawRoutes(Random random)
    {
        Step[] steps = [.. from request in Structs
                           from response in Structs
                           select (Step)Activator.CreateInstance(typeof(Step<,>).MakeGenericType(request, response))!];
        var routes = new List<Step[]>();
        while (routes.Count < RouteCount)
        {
            Step[] parent = routes.Count == 0 ? [] : routes[random.Next(routes.Count)];
            var route = new Step[random.Next(FewestSteps, MostSteps + 1)];
            int shared = Math.Min(parent.Length, route.Length - random.Next(1, LongestNewTail + 1));
            for (int level = 0; level < route.Length; level++)
            {
                route[level] = level < shared ? parent[level] : steps[Skewed(random, steps.Length)];
            }
            routes.Add(route);
        }
        return routes;
    }

    private static int Skewed(Random random, int count) => (int)(Math.Pow(random.NextDouble(), 3) * count);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long Compute(long state)
    {
        for (int step = 0; step < 60_000; step++)
        {
            state = state * 31 ^ step;
        }
        return state;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long Rest(Random random)
    {
        int restMs = random.Next(1, 5);
        Thread.Sleep(restMs);
        return restMs;
    }
}
