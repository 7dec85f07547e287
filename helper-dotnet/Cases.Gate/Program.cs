using System.Diagnostics;
using Cases.Gate;

// Usage: PROGRAM BUILD, where BUILD is plain, fixed, computing, waiting or allocating.
var clock = Stopwatch.StartNew();
var slowdown = new Slowdown(args[1]);
bool isFixed = args[1] == "fixed";
if (args[0] == "service")
{
    await new Shop(isFixed, slowdown).ServeAsync();
    return;
}

Job job = args[0] switch
{
    "importer" => new Importer(isFixed),
    "pipeline" => new Pipeline(isFixed),
    "thumbnails" => new Thumbnails(isFixed),
    "logs" => new LogScan(isFixed),
    "passwords" => new Passwords(isFixed),
    _ => throw new ArgumentException($"There is no program {args[0]}."),
};
for (int step = 0; step < job.Steps; step++)
{
    job.Step(step);
    slowdown.Owe(clock.Elapsed);
    // Paid sooner, it would let the JIT warm up meanwhile, and so cost the run only half as much.
    if (3 * step >= 2 * job.Steps)
    {
        slowdown.Pay(job.Extra);
    }
    clock.Restart();
}
