using Cases.Sampler;
using Microsoft.AspNetCore.Builder;
using Microsoft.Extensions.Hosting;

// Usage: PROGRAM [IDLE_THREADS]. It works in the current folder until its input ends.
for (int left = args.Length > 1 ? int.Parse(args[1]) : 0; left > 0; left--)
{
    new Thread(() => new ManualResetEventSlim().Wait()) { IsBackground = true }.Start();
}

if (args[0] == "service")
{
    WebApplication service = await Service.StartAsync();
    Progress.Answer(service.Urls.Single());
    await service.WaitForShutdownAsync();
    return;
}

Action step = args[0] switch
{
    "pipeline" => new Pipeline().Step,
    "compiler" => new Compiler().Step,
    "images" => new Images().Step,
    "micro" => new Micro().Step,
    "throwing" => Throwing.Step,
    _ => throw new ArgumentException($"There is no program {args[0]}."),
};
Progress.Answer("");
while (true)
{
    step();
    Progress.Count();
}
